//! Loading, saving and searching a motion database.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use ff_motionmatch::{Database, Query};

use super::{FfPlayhead, FfTagFilter};
use crate::array::{FfInput, FfOutput, list};
use crate::object::{Object, create};
use crate::status::{FfStatus, guard, require};
use crate::values::{FfBool, FfRoot};

const MAX_COLUMNS: usize = 256;

/// Sampled clips and their search index. It holds no poses. Characters can share one.
#[derive(Clone)]
pub struct FfDatabase {
    pub(super) database: Arc<Database>,
}

impl Object for FfDatabase {}

impl From<Database> for FfDatabase {
    fn from(database: Database) -> Self {
        Self { database: Arc::new(database) }
    }
}

/// What a database holds. The pointers last as long as it does.
#[repr(C)]
pub struct FfDatabaseInfo {
    /// The baked form: save it for ff_database_load.
    pub bytes: *const c_void,
    pub byte_count: usize,
    /// The seconds from now, rising, at which a goal gives its trajectory. There are up to 16.
    pub trajectory_times: *const f32,
    pub trajectory_count: usize,
    pub clip_count: usize,
    pub row_count: usize,
    /// How many numbers a row has: up to 256.
    pub column_count: usize,
    pub reserved: [u32; 16],
}

/// The result of a search.
#[repr(C)]
#[derive(Default)]
pub struct FfFound {
    pub playhead: FfPlayhead,
    pub cost: f32,
    /// False, with the rest zero, if the filter let no row through.
    pub found: FfBool,
    pub reserved: [u32; 4],
}

/// Checks and copies baked bytes, which need no alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_database_load(
    bytes: *const c_void,
    byte_count: usize,
    result: Option<&mut MaybeUninit<*mut FfDatabase>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            // SAFETY: C promises this many bytes.
            let bytes = unsafe { list("bytes", bytes.cast(), byte_count) }?;
            Ok(Database::from_bytes(bytes)?.into())
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_database_info(
    database: Option<&FfDatabase>,
    info: Option<&mut MaybeUninit<FfDatabaseInfo>>,
) -> FfStatus {
    guard(|| {
        require!(database, info);
        let (bytes, view) = (database.database.as_bytes(), database.database.view());
        info.write(FfDatabaseInfo {
            bytes: bytes.as_ptr().cast(),
            byte_count: bytes.len(),
            trajectory_times: view.trajectory_times().as_ptr(),
            trajectory_count: view.trajectory_times().len(),
            clip_count: view.clip_count(),
            row_count: view.row_count(),
            column_count: view.index().column_count(),
            reserved: [0; 16],
        });
        Ok(())
    })
}

/// Writes a number per column: the row nearest to a playhead, from which a query can be made.
#[unsafe(no_mangle)]
pub extern "C" fn ff_database_row(
    database: Option<&FfDatabase>,
    playhead: FfPlayhead,
    row: FfOutput,
) -> FfStatus {
    guard(|| {
        require!(database);
        let view = database.database.view();
        let features = view.index().features(view.row_at(playhead.to_playhead()?)?)?;
        row.writer("row", features.len())?.copy(features);
        Ok(())
    })
}

/// Finds the row nearest to `query`, which has a number per column. The search is exact.
#[unsafe(no_mangle)]
pub extern "C" fn ff_database_search(
    database: Option<&FfDatabase>,
    query: FfInput,
    filter: FfTagFilter,
    found: Option<&mut MaybeUninit<FfFound>>,
) -> FfStatus {
    guard(|| {
        require!(database, found);
        let (view, mut room) = (database.database.view(), [0.0; MAX_COLUMNS]);
        let features = &mut room[..view.index().column_count()];
        query.copy_to("query", features)?;
        found.write(
            match view.index().search(&Query::new(features).with_filter(filter.into()))? {
                Some(best) => {
                    let playhead = view.playhead_of(best.row)?.into();
                    FfFound { playhead, cost: best.cost, found: 1, reserved: [0; 4] }
                }
                None => FfFound::default(),
            },
        );
        Ok(())
    })
}

/// Writes the root at any `playhead`, in its clip's model space, as an FfMatch has for its own.
#[unsafe(no_mangle)]
pub extern "C" fn ff_database_clip_root(
    database: Option<&FfDatabase>,
    playhead: FfPlayhead,
    root: Option<&mut MaybeUninit<FfRoot>>,
) -> FfStatus {
    guard(|| {
        require!(database, root);
        root.write(database.database.view().root_at(playhead.to_playhead()?)?.into());
        Ok(())
    })
}
