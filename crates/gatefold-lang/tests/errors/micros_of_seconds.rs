use gatefold_job::*;

pub struct Event {
    pub start: Timestamp,
    pub end: Timestamp,
}

pub fn map(event: Event, out: &mut Rows<u32>) {
    out.emit(event.start.microsecond());
}
