"""The queue of slow work, and the files that go to and from it."""
