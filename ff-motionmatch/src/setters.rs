//! The `with_*` methods of settings.

/// Defines a `with_*` method for each field listed.
macro_rules! setters {
    ($($method:ident => $field:ident: $kind:ty),* $(,)?) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub const fn $method(mut self, $field: $kind) -> Self {
            self.$field = $field;
            self
        }
    )*};
}

pub(crate) use setters;
