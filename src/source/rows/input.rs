//! A reader that can look ahead and take bytes back.

use std::io::{self, Read};

const BLOCK: usize = 128 << 10;

pub struct Input<R> {
    reader: R,
    buffer: Vec<u8>,
    start: usize,
    offset: u64,
}

impl<R: Read> Input<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, buffer: Vec::new(), start: 0, offset: 0 }
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The next `length` bytes, or all that are left.
    pub fn peek(&mut self, length: usize) -> io::Result<&[u8]> {
        let held = self.buffer.len() - self.start;
        if held < length {
            if self.start > held {
                self.buffer.drain(..self.start);
                self.start = 0;
            }
            let wanted = (length - held).max(BLOCK);
            self.buffer.reserve(wanted);
            (&mut self.reader).take(wanted as u64).read_to_end(&mut self.buffer)?;
        }
        let rest = &self.buffer[self.start..];
        Ok(&rest[..length.min(rest.len())])
    }

    pub fn peek_block(&mut self) -> io::Result<&[u8]> {
        self.peek(BLOCK)
    }

    pub fn consume(&mut self, length: usize) {
        self.start += length;
        self.offset += length as u64;
    }

    /// Takes bytes that have been peeked at. Where they are most of the buffer, only the rest is copied.
    pub fn take(&mut self, length: usize) -> Vec<u8> {
        let is_most_of_buffer = self.start == 0 && length > self.buffer.len() / 2;
        if is_most_of_buffer {
            let rest = self.buffer.split_off(length);
            self.offset += length as u64;
            return std::mem::replace(&mut self.buffer, rest);
        }
        let taken = self.buffer[self.start..][..length].to_vec();
        self.consume(length);
        taken
    }

    /// Hands on the next block, up to its last line end if it has one.
    pub fn pass_on(&mut self, receive: impl FnOnce(&[u8])) -> io::Result<()> {
        let block = self.peek_block()?;
        let length = memchr::memrchr(b'\n', block).map_or(block.len(), |end| end + 1);
        receive(&block[..length]);
        self.consume(length);
        Ok(())
    }

    pub fn unread(&mut self, bytes: &[u8]) {
        self.buffer.splice(..self.start, bytes.iter().copied());
        self.start = 0;
        self.offset -= bytes.len() as u64;
    }
}
