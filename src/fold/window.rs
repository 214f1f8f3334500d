//! The first and last items of a list that may be too long to hold.

use std::collections::VecDeque;

use crate::options::{Events, Trim};

#[derive(Clone, Debug)]
pub struct Window<T> {
    head: Vec<T>,
    tail: VecDeque<T>,
    head_limit: usize,
    limit: usize,
    total: u64,
    /// Dropped items that their owner still needs. They count as dropped.
    pub set_aside: Vec<T>,
}

impl<T> Window<T> {
    pub fn new(options: &Events) -> Self {
        let mut window =
            Self { head: Vec::new(), tail: VecDeque::new(), head_limit: 0, limit: 0, total: 0, set_aside: Vec::new() };
        window.resize(options);
        window
    }

    /// What was dropped stays dropped when a limit is raised.
    pub fn resize(&mut self, options: &Events) {
        self.limit = if options.max_events == 0 { usize::MAX } else { options.max_events };
        self.head_limit = match options.trim {
            Trim::Head => self.limit,
            Trim::Balanced => self.limit.div_ceil(2),
        };
        if self.dropped() == 0 {
            self.head.extend(self.tail.drain(..));
        }
        for item in self.head.drain(self.head_limit.min(self.head.len())..).rev() {
            self.tail.push_front(item);
        }
        self.tail.drain(..self.len().saturating_sub(self.limit));
    }

    /// Returns the item that no longer fits.
    pub fn push(&mut self, item: T) -> Option<T> {
        if self.head.len() < self.head_limit && self.total == self.head.len() as u64 {
            self.head.push(item);
        } else {
            self.tail.push_back(item);
        }
        self.total += 1;
        if self.len() > self.limit { self.tail.pop_front() } else { None }
    }

    fn len(&self) -> usize {
        self.head.len() + self.tail.len()
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    pub fn dropped(&self) -> u64 {
        self.total - self.len() as u64
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.head.iter().chain(&self.tail)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.head.iter_mut().chain(&mut self.tail)
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Window<U> {
        let set_aside = self.set_aside.into_iter().map(&mut change).collect();
        let (head, tail) =
            (self.head.into_iter().map(&mut change).collect(), self.tail.into_iter().map(change).collect());
        Window { head, tail, head_limit: self.head_limit, limit: self.limit, total: self.total, set_aside }
    }

    pub fn into_vec(mut self) -> Vec<T> {
        self.head.extend(self.tail);
        self.head
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(max_events: usize, trim: Trim) -> Events {
        Events { max_events, trim, include_log_only: false }
    }

    fn filled(options: &Events) -> Window<u8> {
        let mut window = Window::new(options);
        for item in 0..10 {
            window.push(item);
        }
        window
    }

    #[test]
    fn keeps_the_head_or_both_ends() {
        assert_eq!(filled(&limit(3, Trim::Head)).into_vec(), [0, 1, 2]);
        assert_eq!(filled(&limit(3, Trim::Balanced)).into_vec(), [0, 1, 9]);
        assert_eq!(filled(&limit(0, Trim::Balanced)).into_vec().len(), 10);
    }

    #[test]
    fn a_new_limit_applies_to_what_is_left() {
        let mut window = filled(&limit(4, Trim::Balanced));
        window.resize(&limit(6, Trim::Balanced));
        window.push(10);
        assert_eq!((window.dropped(), window.clone().into_vec()), (6, vec![0, 1, 8, 9, 10]));
        window.resize(&limit(2, Trim::Balanced));
        assert_eq!(window.into_vec(), [0, 10]);
    }
}
