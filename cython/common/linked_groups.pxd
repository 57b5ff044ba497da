"""Walking the members of each group, without sorting them."""


cdef struct Groups:
    # Group g's members are first[g], following[first[g]], and so on until -1.
    Py_ssize_t* first  # for each group
    Py_ssize_t* following  # for each member


cdef inline void link(Groups links, const Py_ssize_t* group_of_member, Py_ssize_t members,
                      Py_ssize_t groups) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(groups):
        links.first[i] = -1
    for i in range(members - 1, -1, -1):
        links.following[i] = links.first[group_of_member[i]]
        links.first[group_of_member[i]] = i
