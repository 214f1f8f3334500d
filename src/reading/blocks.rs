//! The blocks that set up the tests in a build file that is not plain data, such as `test: { … }` in `vite.config.js`.

use std::ops::Range;

use serde::Deserialize;

use super::language::Pattern;
use super::lines::{Lines, Rows};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestBlocks {
    opens: Pattern,
    /// Without it, a block ends where the brace that opened it is closed.
    closes: Option<String>,
}

struct Block<'a> {
    opening: &'a str,
    body: Range<usize>,
}

impl TestBlocks {
    /// The new file with the old content of each block, if that changed. A new block is emptied.
    pub fn with_originals(&self, before: &str, after: &str) -> Option<String> {
        let mut old_blocks = self.find(before);
        let (mut restored, mut copied) = (String::new(), 0);
        for block in self.find(after) {
            restored.push_str(&after[copied..block.body.start]);
            if let Some(index) = old_blocks.iter().position(|old| old.opening == block.opening) {
                restored.push_str(&before[old_blocks.remove(index).body]);
            }
            copied = block.body.end;
        }
        restored.push_str(&after[copied..]);
        // A block that was removed has no place to go back to.
        if !old_blocks.is_empty() {
            return Some(before.to_owned());
        }
        (restored != after).then_some(restored)
    }

    pub fn rows(&self, lines: &Lines) -> Vec<Rows> {
        let rows = |block: &Block| lines.row_at(block.body.start)..lines.row_at(block.body.end) + 1;
        self.find(lines.text).iter().map(rows).collect()
    }

    fn find<'a>(&self, text: &'a str) -> Vec<Block<'a>> {
        let (mut blocks, mut from) = (Vec::new(), 0);
        while let Some(opening) = self.opens.regex().and_then(|regex| regex.find_at(text.as_bytes(), from)) {
            let Some(length) = self.body_length(&text[opening.end()..]) else { break };
            from = opening.end() + length;
            blocks.push(Block { opening: text[opening.range()].trim(), body: opening.end()..from });
        }
        blocks
    }

    fn body_length(&self, rest: &str) -> Option<usize> {
        if let Some(closes) = &self.closes {
            return rest.find(closes);
        }
        let mut depth = 1;
        rest.bytes().position(|byte| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            depth == 0
        })
    }
}
