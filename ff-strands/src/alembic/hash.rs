//! The two 128-bit hashes that Alembic stores, both with a seed of zero. Readers cache samples and
//! find instances by them, so equal hashes must mean equal data.

use core::array;

pub(super) type Digest = [u8; 16];

/// Austin Appleby's MurmurHash3, in its x64 form: the key of a sample.
pub(super) fn murmur(bytes: &[u8]) -> Digest {
    const FACTORS: [u64; 2] = [0x87c3_7b91_1142_53d5, 0x4cf5_ad43_2745_937f];
    let scramble = |word: u64, half: usize| {
        let turned = word.wrapping_mul(FACTORS[half]).rotate_left([31, 33][half]);
        turned.wrapping_mul(FACTORS[1 - half])
    };
    let avalanche = |word: u64| {
        let fold = |word: u64| word ^ (word >> 33);
        let once = fold(word).wrapping_mul(0xff51_afd7_ed55_8ccd);
        fold(fold(once).wrapping_mul(0xc4ce_b9fe_1a85_ec53))
    };
    let cross = |[low, high]: [u64; 2]| {
        let sum = low.wrapping_add(high);
        [sum, high.wrapping_add(sum)]
    };

    let (blocks, tail) = bytes.as_chunks::<16>();
    let mut state = [0u64; 2];
    for block in blocks {
        for (half, word) in words::<2>(block).into_iter().enumerate() {
            let turned = (state[half] ^ scramble(word, half)).rotate_left([27, 31][half]);
            let offset = [0x52dc_e729, 0x3849_5ab5][half];
            state[half] = turned.wrapping_add(state[1 - half]).wrapping_mul(5).wrapping_add(offset);
        }
    }
    let tail = words::<2>(tail);
    let state =
        array::from_fn(|half| state[half] ^ scramble(tail[half], half) ^ bytes.len() as u64);
    digest(cross(cross(state).map(avalanche)))
}

const SPOOKY_FILL: u64 = 0xdead_beef_dead_beef;
const SPOOKY_BLOCK: usize = 96;

/// Bob Jenkins's SpookyHash V2, of these pieces end to end: the hash of a property or an object.
pub(super) fn spooky(pieces: &[&[u8]]) -> Digest {
    let bytes = pieces.concat();
    digest(if bytes.len() < 2 * SPOOKY_BLOCK { spooky_short(&bytes) } else { spooky_long(&bytes) })
}

fn spooky_short(bytes: &[u8]) -> [u64; 2] {
    let mut state = [0, 0, SPOOKY_FILL, SPOOKY_FILL];
    let (blocks, tail) = bytes.as_chunks::<16>();
    for (index, block) in blocks.iter().enumerate() {
        if index % 2 == 1 {
            add(&mut state[..2], &words::<2>(block));
            continue;
        }
        add(&mut state[2..], &words::<2>(block));
        for (step, bits) in (2..).zip([50, 52, 30, 41, 54, 48, 38, 37, 62, 34, 5, 36]) {
            let [this, next, opposite] = [0, 1, 2].map(|ahead| (step + ahead) % 4);
            state[this] = state[this].rotate_left(bits).wrapping_add(state[next]);
            state[opposite] ^= state[this];
        }
    }
    add(&mut state[2..], &if tail.is_empty() { [SPOOKY_FILL; 2] } else { words(tail) });
    add(&mut state[3..], &[(bytes.len() as u64) << 56]);
    for (step, bits) in (2..).zip([15, 52, 26, 51, 28, 9, 47, 54, 32, 25, 63]) {
        let (this, next) = (step % 4, (step + 1) % 4);
        state[next] = (state[next] ^ state[this]).wrapping_add(state[this].rotate_left(bits));
        state[this] = state[this].rotate_left(bits);
    }
    [state[0], state[1]]
}

fn spooky_long(bytes: &[u8]) -> [u64; 2] {
    let around = |this: usize| [1, 2, 10, 11].map(|ahead| (this + ahead) % 12);
    let mut state: [u64; 12] = array::from_fn(|index| [0, 0, SPOOKY_FILL][index % 3]);
    let (blocks, tail) = bytes.as_chunks::<SPOOKY_BLOCK>();
    for block in blocks {
        let turns = [11, 32, 43, 31, 17, 28, 39, 57, 55, 54, 22, 46];
        for (this, (word, bits)) in words::<12>(block).into_iter().zip(turns).enumerate() {
            let [next, two_on, two_back, previous] = around(this);
            let sum = state[this].wrapping_add(word);
            state[two_on] ^= state[two_back];
            state[previous] = (state[previous] ^ sum).wrapping_add(state[next]);
            state[this] = sum.rotate_left(bits);
        }
    }
    add(&mut state, &words::<12>(tail));
    add(&mut state[11..], &[(tail.len() as u64) << 56]);
    for step in 0..36 {
        let [next, two_on, _, previous] = around(step);
        let bits = [44, 15, 34, 21, 38, 33, 10, 13, 38, 53, 42, 54][step % 12];
        state[previous] = state[previous].wrapping_add(state[next]);
        state[two_on] ^= state[previous];
        state[next] = state[next].rotate_left(bits);
    }
    [state[0], state[1]]
}

fn add(state: &mut [u64], words: &[u64]) {
    state.iter_mut().zip(words).for_each(|(sum, &word)| *sum = sum.wrapping_add(word));
}

/// Little-endian words, with zeros once the bytes run out.
fn words<const N: usize>(bytes: &[u8]) -> [u64; N] {
    let mut padded = [[0; 8]; N];
    padded.as_flattened_mut()[..bytes.len()].copy_from_slice(bytes);
    padded.map(u64::from_le_bytes)
}

fn digest([low, high]: [u64; 2]) -> Digest {
    (u128::from(high) << 64 | u128::from(low)).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The Alembic library, version 1.8.12, stored this for a top node whose only child is empty
    /// and is named with 300 letters `x`.
    #[test]
    fn a_long_message_hashes_as_in_the_alembic_library() {
        let child = spooky(&[&spooky(&[]), &[b'x'; 300]]);
        assert_eq!(
            u128::from_be_bytes(spooky(&[&child])),
            0x9964_a483_bfe6_4c8d_2d58_52c2_1e4f_1e64
        );
    }
}
