#include <math.h>

#include "tests/darwin/probe.h"

TestSuite(sensors, .timeout = 300);

static void set_key(const char *key, float value) {
    MERGE("'smc':{'%s':%s}", key, smc_float(value));
}

Test(sensors, a_healthy_controller) {
    Probe *probe = probe_start(nullptr);
    json_t *gauges = value_at(probe_read(probe), "gauges");
    EXPECT_NUMBER(gauges, "gpu_temp_c", 55);
    EXPECT_NUMBER(gauges, "cpu_temp_c", 65);
    EXPECT_NUMBER(gauges, "system_power_w", 20);
    EXPECT_NUMBER(gauges, "fan_rpm", 2400);
    probe_stop(probe);
}

Test(sensors, placeholders_are_left_out_read_by_read) {
    Probe *probe = probe_start(nullptr);
    set_key("Tg0K", -4);
    set_key("Tg1a", NAN);
    set_key("Tg1b", 400);
    MERGE("'smc':{'Tg1c':['flt ',null],'Tg1d':['ioft','0000200000000000'],'TG0B':%s,'Th00':%s}",
          smc_float(30), smc_float(30));
    EXPECT_NUMBER(probe_read(probe), "gauges.gpu_temp_c", 55);
    set_key("Tg05", 0);
    set_key("Tg0j", 2.4F);
    EXPECT_REASON(probe_tick(probe), "gauges.gpu_temp_c", "powered down");
    set_key("Tg0K", 19.5F);
    EXPECT_NUMBER(probe_tick(probe), "gauges.gpu_temp_c", 19.5);
    probe_stop(probe);
}

Test(sensors, the_die_s_figure_gives_way_while_it_repeats_a_placeholder) {
    Probe *probe = probe_start(nullptr);
    set_key("Te04", 30);
    set_key("Te05", 35);
    set_key("Tp00", 40);
    set_key("Tp1i", -4);
    set_key("TCMb", 40);
    EXPECT_NUMBER(probe_read(probe), "gauges.cpu_temp_c", 32.5);
    set_key("TCMb", 40.25F);
    simmac_fail("IOConnectCallStructMethod:Te04", 0, SIMMAC_FOREVER); /* so it is not read */
    EXPECT_NUMBER(probe_tick(probe), "gauges.cpu_temp_c", 40.25);
    probe_stop(probe);

    probe = probe_start(nullptr);
    set_key("Tp00", 40);
    set_key("TCMb", 40);
    EXPECT_REASON(probe_read(probe), "gauges.cpu_temp_c", "powered down");
    probe_stop(probe);
}

Test(sensors, the_die_s_figure_is_used_whatever_the_cores_say) {
    Probe *probe = probe_start(nullptr);
    set_key("Tp01", 8.4F);
    set_key("Tp05", 90);
    EXPECT_NUMBER(probe_read(probe), "gauges.cpu_temp_c", 65);
    probe_stop(probe);
}

Test(sensors, without_the_die_s_figure_the_live_cores_are_averaged) {
    Probe *probe = probe_start(nullptr);
    MERGE("'smc':{'TCMb':null}");
    set_key("Te04", 30);
    set_key("Tp0A", 36);
    set_key("Tp0B", 5.2F);
    set_key("Tp0C", 40);
    EXPECT_NUMBER(probe_read(probe), "gauges.cpu_temp_c", 33);
    probe_stop(probe);
}

Test(sensors, a_privileged_key_costs_no_other) {
    Probe *probe = probe_start(nullptr);
    MERGE("'smc':{'Tg0K':[null,null],'PSTR':[null,null],'FOff':[null,null]}");
    json_t *reading = probe_read(probe);
    EXPECT_NUMBER(reading, "gauges.gpu_temp_c", 55);
    EXPECT_NUMBER(reading, "gauges.fan_rpm", 2400);
    EXPECT_REASON(reading, "gauges.system_power_w", "does not report");
    cr_expect_eq(simmac_uses("IOServiceOpen"), 1);
    EXPECT_COUNT(scratch_keep_json(source_dump(probe->source)), "frames[0].smc", 5);
    probe_stop(probe);
}

Test(sensors, an_intel_controller_speaks_fixed_point) {
    Probe *probe = probe_start(nullptr);
    simmac_apply_text("{'smc':{'F0Ac':['fpe2','1f42'],'PSTR':['sp78','0c80'],"
                      "'TC0P':['sp78','3600'],'Tp0P':['sp78','3000']}}");
    json_t *reading = probe_read(probe);
    EXPECT_NUMBER(reading, "gauges.fan_rpm", 2000.5);
    EXPECT_NUMBER(reading, "gauges.system_power_w", 12.5);
    EXPECT_REASON(reading, "gauges.cpu_temp_c", "no CPU die sensor");
    MERGE("'smc':{'PSTR':['sp78','8100']}");
    EXPECT_REASON(probe_tick(probe), "gauges.system_power_w", "believable");
    probe_stop(probe);
}

Test(sensors, a_stopped_fan_is_zero_and_no_fan_is_unknown) {
    Probe *probe = probe_start(nullptr);
    MERGE("'smc':{'F0Ac':null,'F1Ac':null}");
    EXPECT_REASON(probe_read(probe), "gauges.fan_rpm", "no fan");
    set_key("F0Ac", 0);
    EXPECT_NUMBER(probe_tick(probe), "gauges.fan_rpm", 0);
    probe_stop(probe);
}

Test(sensors, the_search_finds_every_key_wherever_the_range_lies) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        Dice dice = {seed};
        const char *keys = scratch_format("'Tg~~':%s", smc_float(100));
        double sum = 100;
        int count = 1;
        for (int i = (int)dice_below(&dice, 60); i > 0; i--) {
            static const char *const prefixes[] = {"AA", "Tf", "Tg", "Th", "zz"};
            uint64_t prefix = dice_below(&dice, seed % 2 ? 5 : 3);
            keys = scratch_format("%s,'%s%02d':%s", keys, prefixes[prefix], i,
                                  smc_float((float)(20 + i)));
            sum += prefix == 2 ? 20 + i : 0;
            count += prefix == 2;
        }
        Probe *probe = probe_start(nullptr);
        simmac_apply_text("{'smc':{%s}}", keys);
        EXPECT_NUMBER(probe_read(probe), "gauges.gpu_temp_c", sum / count);
        probe_stop(probe);
    }
}

Test(sensors, the_battery_is_followed_and_a_desktop_has_none) {
    Probe *probe = probe_start(nullptr);
    json_t *reading = probe_read(probe);
    EXPECT_NUMBER(reading, "gauges.battery_percent", 80);
    EXPECT_NUMBER(reading, "gauges.on_battery", 1);
    MERGE("'battery':{'on_battery':false,'percent':null}");
    reading = probe_tick(probe);
    EXPECT_NUMBER(reading, "gauges.on_battery", 0);
    EXPECT_REASON(reading, "gauges.battery_percent", "no charge");
    probe_stop(probe);

    probe = probe_start(nullptr);
    simmac_apply_text("{'battery':null}");
    EXPECT_REASON(probe_read(probe), "gauges.on_battery", "no battery");
    probe_stop(probe);
}

Test(sensors, memory_pressure_and_cpu_ticks) {
    Probe *probe = probe_start(nullptr);
    simmac_apply_text(
        "{'host':{'cpu_ticks':[[4294967290,10,7],[20,1,3]],'vm':{'internal_page_count':1000,"
        "'purgeable_count':100,'wire_count':50,'compressor_page_count':25,"
        "'external_page_count':9000}},"
        "'sysctl':{'vm.swapusage':{'xsu_used':4096},'kern.memorystatus_vm_pressure_level':4},"
        "'notify':{'com.apple.system.thermalpressurelevel':2}}");
    json_t *reading = probe_read(probe);
    EXPECT_JSON(reading, "cpu_ticks", "{'busy':25,'idle':10}");
    EXPECT_NUMBER(reading, "gauges.memory_used_bytes", 975 * 16384);
    EXPECT_NUMBER(reading, "gauges.swap_used_bytes", 4096);
    EXPECT_NUMBER(reading, "gauges.memory_pressure_level", 2);
    EXPECT_NUMBER(reading, "gauges.thermal_pressure_level", 2);

    MERGE("'sysctl':{'kern.memorystatus_vm_pressure_level':3},"
          "'notify':{'com.apple.system.thermalpressurelevel':30}");
    reading = probe_tick(probe);
    EXPECT_REASON(reading, "gauges.memory_pressure_level", "no known level");
    EXPECT_REASON(reading, "gauges.thermal_pressure_level", "no known level");
    probe_stop(probe);
}
