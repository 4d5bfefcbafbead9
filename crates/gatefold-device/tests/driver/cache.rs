//! Tests the model of the CPU's cache, which the simulation and the fake shell share.

use gatefold_device::{DeviceMemory, Dram};

#[test]
fn what_the_device_writes_is_lost_unless_the_memory_was_lent() {
    let mut dram = Dram::new(4096);
    let start = dram.addresses().start;
    let mut round = |lends: bool, value: u8| {
        if lends {
            dram.sync_for_device(dram.addresses()).unwrap();
        }
        dram.device_view(start, 1).unwrap().fill(value);
        let mut seen = [0];
        dram.get(start, &mut seen).unwrap();
        seen[0]
    };
    assert_eq!([round(false, 1), round(true, 2), round(false, 3), round(true, 4)], [b'x', 2, 2, 4]);
}
