//! A message kept encoded and compressed, since it repeats its names, images and reasons.

use std::marker::PhantomData;

use lz4_flex::block::{compress_prepend_size, decompress_size_prepended, uncompressed_size};
use prost::Message;

pub struct Packed<M>(Box<[u8]>, PhantomData<fn() -> M>);

impl<M: Message + Default> Packed<M> {
    pub fn new(message: &M) -> Self {
        // Copied, since shrinking it where it lies would leave a hole.
        Self(compress_prepend_size(&message.encode_to_vec()).as_slice().into(), PhantomData)
    }

    pub fn get(&self) -> M {
        decompress_size_prepended(&self.0).ok().and_then(|bytes| M::decode(&*bytes).ok()).unwrap_or_default()
    }

    /// Its size on the wire.
    pub fn size(&self) -> usize {
        uncompressed_size(&self.0).map_or(0, |(size, _)| size)
    }
}

/// Our messages' maps are ordered, so equal messages have equal bytes.
impl<M> PartialEq for Packed<M> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
