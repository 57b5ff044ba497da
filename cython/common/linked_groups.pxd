"""Walking the members of each group, without sorting them."""


cdef inline void link(const Py_ssize_t* group, Py_ssize_t members, Py_ssize_t groups,
                      Py_ssize_t* first, Py_ssize_t* following) noexcept nogil:
    """Group g's members are first[g], following[first[g]], and so on until -1."""
    cdef Py_ssize_t i
    for i in range(groups):
        first[i] = -1
    for i in range(members - 1, -1, -1):
        following[i] = first[group[i]]
        first[group[i]] = i
