"""The ZIP files that CCTK writes: a study's archive, a release and a backup."""
