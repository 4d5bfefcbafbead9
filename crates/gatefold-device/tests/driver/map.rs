//! The register map.

use gatefold_device::map::{Field, REGISTERS, ShellRegister, status, wake};

#[test]
fn the_documented_table_is_the_map() {
    let mut table =
        "| Offset | Register | Bits | Field | Meaning |\n|---|---|---|---|---|\n".to_owned();
    for ShellRegister { name, offset, access, fields } in REGISTERS {
        let mut head = format!(" 0x{offset:02x} | `{name}`, {access} ");
        for Field { name, low, bits, meaning } in *fields {
            let high = if *bits > 1 { format!("{}:", low + bits - 1) } else { String::new() };
            table += &format!("|{head}| {high}{low} | `{name}` | {meaning} |\n");
            head = " | ".to_owned();
        }
    }
    // A blank line must follow the table, so one is added in case the table ends the page.
    let page = concat!(include_str!("../../../../docs/internals/shell.md"), "\n");
    assert!(
        page.contains(&format!("\n\n{table}\n")),
        "docs/internals/shell.md must have:\n\n{table}"
    );
}

#[test]
fn no_fields_overlap_and_every_flag_can_wake() {
    let all = |fields: &[Field]| fields.iter().fold(0, |all, field| all | field.mask());
    for ShellRegister { name, fields, offset, .. } in REGISTERS {
        assert_eq!(
            all(fields).count_ones(),
            fields.iter().map(|it| it.bits).sum::<u32>(),
            "{name}"
        );
        assert!(*offset != status::OFFSET || all(fields) == wake::FLAGS.mask());
    }
    assert!(REGISTERS.is_sorted_by(|a, b| a.offset + 4 <= b.offset));
}
