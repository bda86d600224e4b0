#pragma once

#include <mach/mach.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/proc.h>
#include <sys/types.h>

#define CTL_KERN 1
#define CTL_VM 2
#define CTL_HW 6

#define KERN_ARGMAX 8
#define KERN_PROC 14
#define KERN_BOOTTIME 21
#define KERN_PROCARGS2 49
#define KERN_PROC_ALL 0
#define KERN_PROC_PID 1
#define VM_SWAPUSAGE 5
#define HW_NCPU 3
#define HW_PAGESIZE 7
#define HW_MEMSIZE 24

struct _pcred {
    char pc_lock[72];
    void *pc_ucred;
    uid_t p_ruid, p_svuid;
    gid_t p_rgid, p_svgid;
    int p_refcnt;
};

struct _ucred {
    int32_t cr_ref;
    uid_t cr_uid;
    short cr_ngroups;
    gid_t cr_groups[16];
};

struct kinfo_proc {
    struct extern_proc kp_proc;
    struct eproc {
        uint64_t unnamed1[2];
        struct _pcred e_pcred;
        struct _ucred e_ucred;
        uint64_t unnamed2[8];
        pid_t e_ppid, e_pgid;
        uint64_t unnamed3[10];
    } kp_eproc;
};

struct xsw_usage {
    uint64_t xsu_total, xsu_avail, xsu_used;
    uint32_t xsu_pagesize;
    boolean_t xsu_encrypted;
};

int sysctl(int *name, unsigned int namelen, void *oldp, size_t *oldlenp, void *newp, size_t newlen);
int sysctlbyname(const char *name, void *oldp, size_t *oldlenp, void *newp, size_t newlen);
