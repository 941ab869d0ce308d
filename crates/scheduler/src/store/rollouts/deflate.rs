//! Compressing a text against another, so that only what differs takes room.

use std::cell::RefCell;

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

/// How much the output grows at a time.
const STEP: usize = 16 << 10;

// Their tables are large and aligned. Once freed, glibc cannot give such a block out again in one piece, so making
// them afresh would grow the heap by their size for each text that is kept.
thread_local! {
    static COMPRESS: RefCell<Compress> = Compress::new(Compression::default(), false).into();
    static DECOMPRESS: RefCell<Decompress> = Decompress::new(false).into();
}

pub(super) fn deflate(text: &str, dictionary: &str) -> Option<Box<[u8]>> {
    COMPRESS.with_borrow_mut(|compress| {
        compress.reset();
        compress.set_dictionary(dictionary.as_bytes()).ok()?;
        let bytes = collect(|output| {
            let rest = text.as_bytes().get(usize::try_from(compress.total_in()).ok()?..)?;
            compress.compress_vec(rest, output, FlushCompress::Finish).ok()
        })?;
        // Copied, since shrinking it where it lies would leave a hole.
        Some(bytes.as_slice().into())
    })
}

pub(super) fn inflate(bytes: &[u8], dictionary: &str) -> Option<String> {
    DECOMPRESS.with_borrow_mut(|decompress| {
        decompress.reset(false);
        decompress.set_dictionary(dictionary.as_bytes()).ok()?;
        let text = collect(|output| {
            let rest = bytes.get(usize::try_from(decompress.total_in()).ok()?..)?;
            decompress.decompress_vec(rest, output, FlushDecompress::None).ok()
        })?;
        String::from_utf8(text).ok()
    })
}

/// Gives `fill` more room until its stream ends.
fn collect(mut fill: impl FnMut(&mut Vec<u8>) -> Option<Status>) -> Option<Vec<u8>> {
    let mut output = Vec::new();
    loop {
        output.reserve(STEP);
        match fill(&mut output)? {
            Status::StreamEnd => return Some(output),
            Status::Ok => {}
            Status::BufError => return None,
        }
    }
}
