//! Running the libraries' jobs on the host's threads.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, OnceLock};

use crate::status::{Failure, Result};

/// Runs the jobs from `first` up to but not including `end`.
pub type FfTask = Option<unsafe extern "C" fn(first: u32, end: u32, context: *mut c_void)>;

/// Your threads, for a call that can use them. Every way of dividing the work gives the same bits.
#[repr(C)]
pub struct FfScheduler {
    /// Calls `task` with `context`, on any threads, for ranges that together cover 0 to `count`.
    /// It must return only when those calls have.
    parallel_for: Option<
        unsafe extern "C" fn(task: FfTask, context: *mut c_void, count: u32, user: *mut c_void),
    >,
    /// Passed to `parallel_for`.
    user: *mut c_void,
    /// How many jobs to cut the work into: a few for each thread.
    job_count: u32,
}

/// A scheduler that has been checked, so that a call can refuse before it changes anything.
#[derive(Clone, Copy)]
pub(crate) struct Threads<'a>(Option<&'a FfScheduler>);

type RunNext<'a> = &'a (dyn Fn() -> bool + Sync);

impl<'a> Threads<'a> {
    pub(crate) fn new(scheduler: Option<&'a FfScheduler>) -> Result<Self> {
        match scheduler {
            Some(FfScheduler { parallel_for: None, .. }) => {
                Err(Failure::null("scheduler.parallel_for"))
            }
            _ => Ok(Self(scheduler)),
        }
    }

    pub(crate) fn job_count(self) -> usize {
        self.0.map_or(1, |scheduler| scheduler.job_count.max(1) as usize)
    }

    /// Each index that the host runs takes the next job from a queue. So nothing is allocated, and
    /// a host that repeats or misses an index still has every job run once.
    pub(crate) fn run<J>(self, jobs: impl Iterator<Item = J> + Send, run: fn(J)) -> Result {
        let Some(&FfScheduler { parallel_for: Some(parallel_for), user, .. }) = self.0 else {
            jobs.for_each(run);
            return Ok(());
        };
        let (queue, failure) = (Mutex::new(jobs.fuse()), OnceLock::new());
        let run_next = || {
            let attempt = || {
                let job = queue.lock().ok()?.next();
                job.map(run)
            };
            catch_unwind(AssertUnwindSafe(attempt))
                .map_err(|payload| failure.set(Failure::panic(&*payload)))
                .is_ok_and(|ran| ran.is_some())
        };
        let shared: RunNext<'_> = &run_next;
        let context = (&raw const shared).cast_mut().cast();
        // SAFETY: only C makes an `FfScheduler`. It promises a function of this type, which has
        // finished with `context` when it returns, while `shared` is still alive.
        unsafe { parallel_for(Some(task), context, self.job_count() as u32, user) };
        while run_next() {}
        failure.into_inner().map_or(Ok(()), Err)
    }
}

unsafe extern "C" fn task(first: u32, end: u32, context: *mut c_void) {
    // SAFETY: the host hands back the context from `Threads::run`, whose closure is `Sync`.
    if let Some(run_next) = unsafe { context.cast::<RunNext<'_>>().as_ref() } {
        (first..end).all(|_| run_next());
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;
    use crate::status::{FF_ERROR_PANIC, FF_OK, guard};

    /// Runs the first two indices twice, and no others.
    unsafe extern "C" fn careless(task: FfTask, context: *mut c_void, _: u32, _: *mut c_void) {
        // SAFETY: the context is handed straight back, before this returns.
        (0..2).for_each(|_| unsafe { task.unwrap()(0, 2, context) });
    }

    fn run_carelessly<J>(jobs: impl Iterator<Item = J> + Send, run: fn(J)) -> i32 {
        let user = std::ptr::null_mut();
        let scheduler = FfScheduler { parallel_for: Some(careless), user, job_count: 9 };
        guard(|| Threads::new(Some(&scheduler))?.run(jobs, run))
    }

    #[test]
    fn every_job_runs_once_whatever_the_host_does() {
        let runs = [const { AtomicU32::new(0) }; 9];
        let status = run_carelessly(runs.iter(), |runs| _ = runs.fetch_add(1, Ordering::Relaxed));
        assert_eq!((status, runs.map(AtomicU32::into_inner)), (FF_OK, [1; 9]));
    }

    #[test]
    fn a_panic_in_a_job_does_not_cross_the_scheduler() {
        assert_eq!(run_carelessly(0..9, |job| assert_ne!(job, 1)), FF_ERROR_PANIC);
    }
}
