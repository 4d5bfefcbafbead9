use gatefold_job::*;

pub struct Event {
    pub start: TimestampMicros,
    pub end: TimestampMicros,
}

pub fn map(event: Event, out: &mut Rows<bool>) {
    out.emit(event.start < TimestampMicros::new("2024-01-01 10:00:00.123456789"));
}
