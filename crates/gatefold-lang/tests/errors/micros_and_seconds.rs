use gatefold_job::*;

pub struct Event {
    pub start: TimestampMicros,
    pub end: TimestampMicros,
}

pub fn map(event: Event, out: &mut Rows<bool>) {
    out.emit(event.start < Timestamp::new("2024-01-01"));
}
