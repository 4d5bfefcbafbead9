use gatefold_job::*;

pub struct Event {
    pub start: TimestampMicros,
    pub end: TimestampMicros,
}

pub fn map(event: Event, out: &mut Rows<TimestampMicros>) {
    out.emit(event.end - event.start);
}
