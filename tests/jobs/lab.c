#include "tests/jobs/lab.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr double TICKS_PER_S = 24e6;
constexpr int TERMINAL_PID = 690;
constexpr int HIGHEST_LAPTOP_PID = 700;

Lab *lab_open(int seconds) {
    return lab_open_on(sim_machine(nullptr), seconds);
}

Lab *lab_open_on(json_t *machine, int seconds) {
    Lab *lab = scratch_keep(alloc_zeroed(1, sizeof *lab));
    lab->sim = sim_start(machine, nullptr);
    lab->daemon = lab->sim->daemon;
    lab->now_s = number_at(sim_tick(lab->sim, seconds), "awake_s");
    lab->last_client = 4294980000;
    return lab;
}

static double now_s(Lab *lab) {
    double awake_s = number_at(sim_do(lab->sim, "{}"), "awake_s");
    lab->gpu_s += lab->gpu_share * (awake_s - lab->now_s);
    return lab->now_s = awake_s;
}

void lab_pass(Lab *lab, double seconds) {
    sim_do(lab->sim, "{'advance_s':0.01,'repeat':%ld}", lround(seconds * 100));
}

static const char *ramp(double from, double per_s, double since_s) {
    return scratch_format("{'$from':%.0f,'$per_s':%.0f,'$since_s':%.6f}", from, per_s, since_s);
}

static LabProcess *find(Lab *lab, int pid) {
    for (int i = lab->process_count; i-- > 0;)
        if (lab->processes[i].pid == pid)
            return &lab->processes[i];
    return nullptr;
}

static void patch_process(Lab *lab, int pid, const char *patch) {
    sim_do(lab->sim, "{'merge':{'processes':{'%d':%s}}}", pid, patch);
}

void lab_spawn(Lab *lab, LabProcess process) {
    process.born_s = now_s(lab);
    process.ppid = process.ppid ? process.ppid : TERMINAL_PID;
    lab->processes[lab->process_count++] = process;
    patch_process(lab, process.pid,
                  scratch_format("{'path':'/bin/%s','ppid':%d,'coalition':70,'rusage':{"
                                 "'ri_proc_start_abstime':%.0f,'ri_user_time':%s,'ri_energy_nj':%s,"
                                 "'ri_phys_footprint':1000000,'ri_resident_size':2000000},%s}",
                                 process.name ? process.name : "bench", process.ppid,
                                 process.born_s * TICKS_PER_S + 24,
                                 ramp(0, process.cores * TICKS_PER_S, process.born_s),
                                 ramp(0, process.cores * J_PER_CPU_S * 1e9, process.born_s),
                                 process.more ? process.more : "'threads':1"));
}

/* The rail and the terminal's counter gain it, on top of the laptop's own 10 W and 9 W. */
static void add_gpu_load(Lab *lab, double share) {
    double at_s = now_s(lab);
    lab->gpu_share += share;
    double added_nj = lab->gpu_s * J_PER_GPU_S * 1e9;
    double added_nw = lab->gpu_share * J_PER_GPU_S * 1e9;
    sim_do(lab->sim,
           "{'merge':{'ioreport':{'GPU Energy':{'value':%s}},'coalitions':{'70':{'41':%s}}}}",
           ramp(1e10 * at_s + added_nj, 1e10 + added_nw, at_s),
           ramp(9e9 * (at_s - 500) + added_nj, 9e9 + added_nw, at_s));
}

void lab_patch_client(Lab *lab, int pid, const char *patch) {
    sim_do(lab->sim, "{'merge':{'registry':{'4294968000':{'children':{'%" PRIu64 "':%s}}}}}",
           find(lab, pid)->client, patch);
}

void lab_use_gpu(Lab *lab, int pid, double share) {
    LabProcess *process = find(lab, pid);
    process->client = ++lab->last_client;
    process->gpu_share = share;
    lab_patch_client(lab, pid,
                     scratch_format("{'class':'AGXDeviceUserClient','inherits':['IOUserClient'],"
                                    "'id':%" PRIu64 ",'properties':{"
                                    "'IOUserClientCreator':'pid %d, %s',"
                                    "'AppUsage':[{'API':'Metal','accumulatedGPUTime':%s}]}}",
                                    process->client, pid, process->name ? process->name : "bench",
                                    ramp(0, share * 1e9, now_s(lab))));
    add_gpu_load(lab, share);
}

void lab_halt(Lab *lab, int pid) {
    LabProcess *process = find(lab, pid);
    if (process->exited)
        return;
    process->exited = true;
    process->cpu_s = process->cores * (now_s(lab) - process->born_s);
    patch_process(lab, pid, "{'zombie':true}");
    if (process->client)
        add_gpu_load(lab, -process->gpu_share);
}

void lab_exit(Lab *lab, int pid) {
    lab_halt(lab, pid);
    if (find(lab, pid)->client)
        lab_patch_client(lab, pid, "null");
    find(lab, pid)->client = 0;
}

void lab_reap(Lab *lab, int pid) {
    lab_exit(lab, pid);
    patch_process(lab, pid, "null");
    const LabProcess *child = find(lab, pid);
    LabProcess *parent = find(lab, child->ppid);
    if (!parent || parent->exited)
        return;
    parent->children_cpu_s += child->cpu_s + child->children_cpu_s;
    patch_process(lab, parent->pid,
                  scratch_format("{'rusage':{'ri_child_user_time':%.0f}}",
                                 parent->children_cpu_s * TICKS_PER_S));
}

json_t *lab_start(Lab *lab, int pid) {
    return ask(lab->daemon, "job.start", "{'job':'j','pid':%d}", pid);
}

json_t *lab_mark(Lab *lab, const char *label) {
    return ask(lab->daemon, "job.mark", "{'job':'j','label':'%s'}", label);
}

json_t *lab_stop(Lab *lab) {
    return ask(lab->daemon, "job.stop", "{'job':'j'}");
}

/* The job's first reading is held up until the command's pid is known. */
Program *lab_run(Lab *lab, Args flags, int *pid) {
    program_require("pgrep");
    sim_do(lab->sim, "{'block':'" CLIENT_WALK "'}");
    Args arguments = args_join(flags, ARGS("--job", "j", "--", "sh", "-c", gate_script()));
    Program *run = program_start((Launch){.argv = run_argv(lab->daemon, arguments)});
    WAIT_UNTIL(number_at(sim_do(lab->sim, "{}"), "blocked") > 0);
    *pid = (int)strtol(RUN("pgrep", "-oP", scratch_format("%d", run->pid)).out, nullptr, 10);
    REQUIRE(*pid > 0, "run has no child");
    if (*pid <= HIGHEST_LAPTOP_PID)
        cr_skip_test("pid %d may be one of the simulated laptop's", *pid);
    lab_spawn(lab, (LabProcess){.pid = *pid, .cores = 1});
    sim_do(lab->sim, "{'restore':null}");
    await_ready(run);
    return run;
}

Outcome lab_end_run(Lab *lab, Program *run, int pid) {
    lab_exit(lab, pid);
    open_gate();
    return program_wait(run);
}

TestDaemon *live_daemon() {
    return test_daemon_start(ARGS(GPUPROCD, "--scope", "gpu"));
}

Args run_argv(const TestDaemon *daemon, Args arguments) {
    return args_join(ARGS(GPUPROCCTL, "--socket", daemon->socket_path, "run"), arguments);
}

const char *gate_script() {
    return scratch_format("echo ready; until [ -e '%s' ]; do sleep 0.02; done",
                          scratch_path("gate"));
}

void await_ready(const Program *program) {
    WAIT_UNTIL(strstr(program_out(program), "ready"));
}

void open_gate() {
    scratch_write("gate", "");
}
