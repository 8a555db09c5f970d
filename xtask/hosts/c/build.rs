//! Names the shared library, so that programs find it by their search path and it can be moved.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let argument = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("macos" | "ios") => "-Wl,-install_name,@rpath/libfurfiend.dylib",
        Ok("linux" | "android" | "freebsd") => "-Wl,-soname,libfurfiend.so",
        _ => return,
    };
    println!("cargo::rustc-cdylib-link-arg={argument}");
}
