//! Lays tiktoken's vocabularies out as the tables that `src/bpe.rs` reads.

use std::error::Error;
use std::path::PathBuf;

#[path = "../testing/shared_data.rs"]
mod shared_data;
#[path = "src/slots.rs"]
mod slots;

fn main() -> Result<(), Box<dyn Error>> {
    shared_data::main();
    println!("cargo:rerun-if-changed=src/slots.rs");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    for (name, vocabulary) in [("o200k", tiktoken_rs::o200k_base()?), ("cl100k", tiktoken_rs::cl100k_base()?)]
    {
        // The ordinary tokens are numbered from zero, and a gap parts them from the special ones.
        let tokens: Vec<_> = (0..).map_while(|token| vocabulary.decode_bytes(&[token]).ok()).collect();
        let (mut starts, mut table) = (vec![0], vec![slots::EMPTY; 2 * tokens.len().next_power_of_two()]);
        for (bytes, token) in tokens.iter().zip(0..) {
            starts.push(starts[starts.len() - 1] + u32::try_from(bytes.len())?);
            let free = slots::probe(bytes, table.len()).find(|&slot| table[slot] == slots::EMPTY);
            table[free.ok_or("the table is full")?] = token;
        }
        let numbers = |all: Vec<u32>| all.into_iter().flat_map(u32::to_le_bytes).collect();
        for (part, bytes) in
            [("bytes", tokens.concat()), ("starts", numbers(starts)), ("slots", numbers(table))]
        {
            std::fs::write(out.join(name).with_extension(part), bytes)?;
        }
    }
    Ok(())
}
