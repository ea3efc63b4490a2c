"""STORYBOARD: a synopsis of a stretch of play, and a keyframe for each event that it tells of."""
