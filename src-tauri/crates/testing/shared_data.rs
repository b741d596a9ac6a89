//! The build script of each crate whose tests read other people's data.

use std::path::Path;

/// Sets `cfg(shared_data)` if other people's data is beside the checkout. Tests that read it are ignored otherwise.
pub(crate) fn main() {
    let marker = "../../../../shared/data/README.md";
    println!("cargo:rustc-check-cfg=cfg(shared_data)");
    println!("cargo:rerun-if-changed=../testing/shared_data.rs");
    // Cargo would rebuild every time for a path that is missing, so only the data's removal is watched for.
    if Path::new(marker).exists() {
        println!("cargo:rerun-if-changed={marker}");
        println!("cargo:rustc-cfg=shared_data");
    }
}
