//! What the compiler says about each mistake. `TRYBUILD=overwrite` renews the snapshots.

#[test]
fn each_mistake_is_reported_as_its_snapshot_shows() {
    trybuild::TestCases::new().compile_fail("*/*.rs");
}
