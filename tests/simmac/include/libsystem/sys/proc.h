#pragma once

#include <stdint.h>
#include <sys/time.h>
#include <sys/types.h>

#define MAXCOMLEN 16

#define SIDL 1
#define SRUN 2
#define SSLEEP 3
#define SSTOP 4
#define SZOMB 5

/* The members that user space can do nothing with are padding here. */
struct extern_proc {
    union {
        struct timeval __p_starttime;
    } p_un;
    uint64_t unnamed1[2];
    int p_flag;
    char p_stat;
    pid_t p_pid;
    pid_t p_oppid;
    char unnamed2[194];
    char p_nice;
    char p_comm[MAXCOMLEN + 1];
    uint64_t unnamed3[4];
};
#define p_starttime p_un.__p_starttime
