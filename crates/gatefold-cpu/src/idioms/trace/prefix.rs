//! A list that is never changed, but from which a longer one is cheaply made.

use std::cell::{Ref, RefCell};
use std::rc::Rc;

/// The first items of a buffer, which it shares with the lists that it was made from or into.
pub(super) struct Prefix<T> {
    buffer: Rc<RefCell<Vec<T>>>,
    length: usize,
}

impl<T: Clone + PartialEq> Prefix<T> {
    pub(super) fn new(items: Vec<T>) -> Prefix<T> {
        Prefix { length: items.len(), buffer: Rc::new(RefCell::new(items)) }
    }

    pub(super) fn items(&self) -> Ref<'_, [T]> {
        Ref::map(self.buffer.borrow(), |buffer| &buffer[..self.length])
    }

    /// The list with one more item. It is copied only if it has had a different item added before, and
    /// `work` then grows by its length.
    pub(super) fn with(&self, item: T, work: &mut usize) -> Prefix<T> {
        *work += 1;
        let is_next = self.buffer.borrow().get(self.length).map(|next| *next == item);
        match is_next {
            None => self.buffer.borrow_mut().push(item),
            Some(true) => {}
            Some(false) => {
                *work += self.length;
                return Prefix::new([&*self.items(), &[item]].concat());
            }
        }
        Prefix { buffer: self.buffer.clone(), length: self.length + 1 }
    }
}

impl<T> Clone for Prefix<T> {
    fn clone(&self) -> Self {
        Prefix { buffer: self.buffer.clone(), length: self.length }
    }
}

impl<T: Clone + PartialEq> PartialEq for Prefix<T> {
    fn eq(&self, other: &Self) -> bool {
        self.length == other.length
            && (Rc::ptr_eq(&self.buffer, &other.buffer) || *self.items() == *other.items())
    }
}
