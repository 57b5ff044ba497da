"""What the planner tells a solver about each mesh, beside its times: the columns of `marks`."""

cdef enum Mark:
    SIZE  # 0 if there is no mesh
    MODE_START  # the point from which the slowest mode is followed
    HAND_OVER  # and at which it takes over
    MARKS  # how many there are
