//! Writes results so that a failure leaves no half-written file, and a closed pipe is no error.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

/// Writes a file beside `path` and renames it into place once `write` has succeeded.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    Staged::write(path, write)?.commit()
}

/// A whole file that waits beside its destination, and is removed if dropped. Stage all the files
/// that belong together before committing any, so that a failure replaces none of them.
#[derive(Debug)]
#[must_use = "the file is removed unless it is committed"]
pub struct Staged {
    file: TempPath,
    destination: PathBuf,
}

impl Staged {
    /// Writes the file under a temporary name, making its folder if need be.
    pub fn write(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        let attempt = || -> Result<TempPath> {
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            let folder = folder.unwrap_or(Path::new("."));
            std::fs::create_dir_all(folder)?;
            // What would make the rename fail is found now, while nothing has been replaced.
            match path.symlink_metadata() {
                Ok(existing) => ensure!(!existing.is_dir(), "it is a folder"),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error.into()),
            }
            let mut builder = tempfile::Builder::new();
            builder.prefix(".partial-");
            // Temporary files are private by default; a result should follow the user's umask.
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
            let mut writer = BufWriter::new(builder.tempfile_in(folder)?);
            write(&mut writer)?;
            let file = writer.into_inner().map_err(io::IntoInnerError::into_error)?;
            file.as_file().sync_data()?;
            Ok(file.into_temp_path())
        };
        let file = attempt().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { file, destination: path.into() })
    }

    /// Renames the file into place.
    pub fn commit(self) -> Result<()> {
        let renamed = self.file.persist(&self.destination).map_err(|failure| failure.error);
        renamed.with_context(|| format!("cannot write {}", self.destination.display()))
    }
}

/// Prints to standard output. A reader that stops early, such as `head`, is not a failure.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Prints a value as one line of JSON.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(|stdout| {
        serde_json::to_writer(&mut *stdout, value)?;
        writeln!(stdout)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_earlier_file_whole_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("frame.png");
        write_atomically(&path, |file| Ok(file.write_all(b"whole")?)).unwrap();

        let failure = write_atomically(&path, |file| {
            file.write_all(b"ha")?;
            anyhow::bail!("the encoder gave up")
        });

        assert!(format!("{:#}", failure.unwrap_err()).contains("frame.png: the encoder gave up"));
        assert_eq!(std::fs::read(&path).unwrap(), b"whole");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
