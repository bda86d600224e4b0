/* Like Apple's, this header does not include IOPSKeys.h. */
#pragma once

#include <CoreFoundation/CoreFoundation.h>

#define kIOPMUPSPowerKey "UPS Power"
#define kIOPMBatteryPowerKey "Battery Power"
#define kIOPMACPowerKey "AC Power"

CFTypeRef IOPSCopyPowerSourcesInfo(void);
CFArrayRef IOPSCopyPowerSourcesList(CFTypeRef blob);
CFDictionaryRef IOPSGetPowerSourceDescription(CFTypeRef blob, CFTypeRef ps);
CFStringRef IOPSGetProvidingPowerSourceType(CFTypeRef snapshot);
