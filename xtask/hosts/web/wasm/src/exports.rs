//! The module's functions. Those that can fail return −1, and leave the message as the one output.

#![allow(
    unsafe_code,
    reason = "`no_mangle` exports a function, and nothing here dereferences a pointer"
)]

use std::cell::RefCell;
use std::time::Duration;

use crate::Result;
use crate::actor::Actor;
use crate::blobs::Blobs;
use crate::request::Cast;

const FAILED: isize = -1;

thread_local! {
    static CAST: RefCell<Cast> = RefCell::default();
    static INPUT: RefCell<Blobs> = RefCell::default();
    static OUTPUT: RefCell<Blobs> = RefCell::default();
}

fn reported(result: Result<usize>) -> isize {
    result.map_or_else(
        |error| {
            OUTPUT.set(Blobs(vec![error.to_string().into()]));
            FAILED
        },
        usize::cast_signed,
    )
}

fn with_actor(number: u32, work: impl FnOnce(&mut Actor) -> Result<usize>) -> isize {
    reported(CAST.with_borrow_mut(|cast| work(cast.actor(number)?)))
}

/// Makes room for the next array of a request, and returns its address. The last array is its JSON.
#[unsafe(no_mangle)]
extern "C" fn input(length: usize) -> isize {
    let mut bytes = Vec::new();
    if bytes.try_reserve_exact(length).is_err() {
        INPUT.take();
        return reported(Err("there is not enough memory".into()));
    }
    bytes.resize(length, 0);
    let address = bytes.as_mut_ptr().expose_provenance();
    INPUT.with_borrow_mut(|blobs| blobs.0.push(bytes));
    address.cast_signed()
}

/// Answers the request, and returns the number of outputs. The last is the reply's JSON.
#[unsafe(no_mangle)]
extern "C" fn request() -> isize {
    let (input, mut output) = (INPUT.take(), Blobs::default());
    let mut answer = || {
        let request = serde_json::from_slice(input.0.last().ok_or("there is no request")?)?;
        let reply = CAST.with_borrow_mut(|cast| cast.answer(request, &input, &mut output))?;
        output.0.push(reply.to_string().into());
        Ok(output.0.len())
    };
    let result = answer();
    OUTPUT.set(output);
    reported(result)
}

#[unsafe(no_mangle)]
extern "C" fn output_address(index: usize) -> usize {
    OUTPUT.with_borrow(|blobs| {
        blobs.0.get(index).map_or(0, |bytes| bytes.as_ptr().expose_provenance())
    })
}

#[unsafe(no_mangle)]
extern "C" fn output_length(index: usize) -> usize {
    OUTPUT.with_borrow(|blobs| blobs.0.get(index).map_or(0, Vec::len))
}

#[unsafe(no_mangle)]
extern "C" fn free_outputs() {
    OUTPUT.take();
}

/// Returns the number of rays.
#[unsafe(no_mangle)]
extern "C" fn animate(number: u32, layers: u32, seconds: f64) -> isize {
    with_actor(number, |actor| actor.animate(layers, Duration::try_from_secs_f64(seconds)?))
}

#[unsafe(no_mangle)]
extern "C" fn finish(number: u32) -> isize {
    with_actor(number, Actor::finish)
}

#[unsafe(no_mangle)]
extern "C" fn skin(number: u32) -> isize {
    with_actor(number, |Actor { pelt, asset, exchange, .. }| {
        pelt.as_mut().ok_or("it has no fur")?.skin(&asset.borrow().model, exchange).map(|()| 0)
    })
}

#[unsafe(no_mangle)]
extern "C" fn step_fur(number: u32, pixel: f32, seconds: f64) -> isize {
    with_actor(number, |Actor { pelt, asset, exchange, hosted, .. }| {
        let (pelt, time_step) =
            (pelt.as_mut().ok_or("it has no fur")?, Duration::try_from_secs_f64(seconds)?);
        pelt.step(&mut asset.borrow_mut().model, exchange, hosted.ground(), pixel, time_step)
            .map(|()| 0)
    })
}

/// Returns the address of a coat's table, which lasts until the next call.
#[unsafe(no_mangle)]
extern "C" fn fur_table(number: u32, coat: usize) -> isize {
    with_actor(number, |Actor { pelt, asset, exchange, .. }| {
        let table = pelt.as_mut().ok_or("it has no fur")?.table(
            &mut asset.borrow_mut().model,
            exchange,
            coat,
        )?;
        Ok(table.as_ptr().expose_provenance())
    })
}
