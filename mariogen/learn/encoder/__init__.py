"""The video encoder of the `labelled` protocol, which learns once and is then shared."""
