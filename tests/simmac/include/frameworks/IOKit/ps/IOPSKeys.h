#pragma once

#define kIOPSPowerSourceStateKey "Power Source State"
#define kIOPSCurrentCapacityKey "Current Capacity"
#define kIOPSMaxCapacityKey "Max Capacity"
#define kIOPSIsChargingKey "Is Charging"
#define kIOPSIsPresentKey "Is Present"
#define kIOPSNameKey "Name"
#define kIOPSTypeKey "Type"
#define kIOPSTransportTypeKey "Transport Type"

#define kIOPSInternalType "Internal"
#define kIOPSInternalBatteryType "InternalBattery"
#define kIOPSUPSType "UPS"
#define kIOPSOffLineValue "Off Line"
#define kIOPSACPowerValue "AC Power"
#define kIOPSBatteryPowerValue "Battery Power"
