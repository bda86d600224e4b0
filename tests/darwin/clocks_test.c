#include "tests/darwin/probe.h"

TestSuite(clocks, .timeout = 300);

static void set_table(const char *key, const char *table) {
    MERGE("'registry':{'" PMGR "':{'properties':{'%s':%s}}}", key, table);
}

static void add_cluster(const char *name, int steps) {
    const char *states = "['DOWN',1],['IDLE',1]";
    for (int step = 0; step < steps; step++)
        states = scratch_format("%s,['V%dP%d',1]", states, step, steps - 1 - step);
    MERGE("'ioreport':{'%s':{'driver':'pmgr','group':'CPU Stats','name':'%s',"
          "'subgroup':'CPU Complex Performance States','states':[%s]}}",
          name, name, states);
}

Test(clocks, cpu_tables_are_read_in_khz_or_hz_whatever_the_chip) {
    Probe *probe = probe_start(nullptr);
    set_table("voltage-states1-sram", CLOCK_TABLE(744000000, 4056000000));
    json_t *clusters = value_at(probe_read(probe), "cpu_clusters");
    EXPECT_JSON(clusters, "ECPU.freq_mhz", "[744,4056]");
    EXPECT_JSON(clusters, "PCPU.freq_mhz", "[1200,3000,4512]");
    EXPECT_JSON(clusters, "PCPU.states", "['DOWN','IDLE','V0P2','V1P1','V2P0']");
    EXPECT_COUNT(clusters, "", 2);
    probe_stop(probe);
}

Test(clocks, renumbered_tables_are_found_through_the_cluster_list) {
    Probe *probe = probe_start(nullptr);
    set_table("voltage-states1-sram", "null");
    set_table("acc-clusters", "{'$hex':'1e000000000000001f010000000000000502000000000000'}");
    set_table("voltage-states30-sram", CLOCK_TABLE(1300000, 2500000, 4300000));
    set_table("voltage-states31-sram", CLOCK_TABLE(1300000, 2500000, 4380000));
    MERGE("'ioreport':{'ECPU':null}");
    add_cluster("MCPU0", 3);
    add_cluster("MCPU1", 3);
    json_t *clusters = value_at(probe_read(probe), "cpu_clusters");
    EXPECT_JSON(clusters, "MCPU0.freq_mhz", "[1300,2500,4300]");
    EXPECT_JSON(clusters, "MCPU1.freq_mhz", "[1300,2500,4380]");
    EXPECT_JSON(clusters, "PCPU.freq_mhz", "[1200,3000,4512]");
    probe_stop(probe);
}

Test(clocks, a_table_that_the_device_tree_names_comes_first) {
    Probe *probe = probe_start(nullptr);
    /* Table 13, for PCPU1. */
    set_table("perf-domains", "{'$hex':'0d0101050000000000000000"
                              "50435055310000000000000000000000'}");
    set_table("voltage-states13-sram", CLOCK_TABLE(1200000, 3000000, 4700000));
    add_cluster("PCPU1", 3);
    add_cluster("DIE_1_PCPU", 3);
    json_t *clusters = value_at(probe_read(probe), "cpu_clusters");
    EXPECT_JSON(clusters, "PCPU1.freq_mhz", "[1200,3000,4700]");
    EXPECT_JSON(clusters, "DIE_1_PCPU.freq_mhz", "[1200,3000,4512]");
    probe_stop(probe);
}

Test(clocks, a_cluster_gets_no_table_that_cannot_be_its_own) {
    Probe *probe = probe_start(nullptr);
    add_cluster("MCPU0", 3);
    add_cluster("MCPU1", 2);
    add_cluster("PCPU1", 4);
    set_table("voltage-states1-sram", CLOCK_TABLE(50103, 40000)); /* periods */
    json_t *clusters = value_at(probe_read(probe), "cpu_clusters");
    EXPECT_JSON(clusters, "MCPU0.freq_mhz", "[1200,3000,4512]");
    EXPECT_ABSENT(clusters, "MCPU1.freq_mhz");
    EXPECT_ABSENT(clusters, "PCPU1.freq_mhz");
    EXPECT_ABSENT(clusters, "ECPU.freq_mhz");
    EXPECT_COUNT(clusters, "ECPU.states", 3);
    probe_stop(probe);
}

Test(clocks, the_gpu_table_keeps_its_order_and_repeats_on_either_node) {
    Probe *probe = probe_start(nullptr);
    simmac_apply_text("{'registry':[{'class':'AppleARMIODevice','name':'pmgr','id':1},"
                      "{'class':'AppleARMIODevice','name':'pmgr-child','id':2,"
                      "'properties':{'voltage-states9':%s}}]}",
                      CLOCK_TABLE(0, 400000000, 900000000, 900000000, 1300000000, 1200000000));
    EXPECT_JSON(probe_read(probe), "machine.gpu_freq_mhz", "[400,900,900,1300,1200]");
    probe_stop(probe);
}

Test(clocks, the_gpus_own_node_stands_in_up_to_its_count) {
    Probe *probe = probe_start(nullptr);
    simmac_apply_text("{'registry':[{'class':'AppleARMIODevice','name':'sgx','id':1,"
                      "'path':'IODeviceTree:/arm-io/sgx','properties':{'perf-states':%s,"
                      "'perf-state-count':{'$hex':'03000000'}}}]}",
                      CLOCK_TABLE(0, 400000000, 900000000, 350000000));
    EXPECT_JSON(probe_read(probe), "machine.gpu_freq_mhz", "[400,900]");
    probe_stop(probe);
}
