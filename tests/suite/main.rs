//! Programs as users write them, run on both drivers.
