"""What the kernels need for their loops to compile to vector instructions.

A `cloned` function is compiled once per instruction set, and one is picked at run time.
The C library's exp and log would keep a loop scalar, so these are written out in full.

A real constant is declared as `const double NAME "value"`, in a `cdef extern from *` block. That
puts the value itself into the C, where a `cdef double` would be a variable that loops must reload.
"""

from libc.math cimport fabs
from libc.stdint cimport uint64_t


cdef extern from *:
    """
    #if defined(DDMLAB_ZIG) || (defined(__GLIBC__) && __GNUC__ >= 12)
      #define FOR_AVX512 "arch=x86-64-v4"
      #define FOR_AVX2 "arch=x86-64-v3"
    #elif defined(__GLIBC__) && __clang_major__ >= 14
      #define FOR_AVX512 "avx512f"
      #define FOR_AVX2 "avx2"
    #endif
    #if !defined(__x86_64__) || !defined(FOR_AVX2) || DDMLAB_VECTOR_BITS < 256
      #define CLONED
      #define WIDEST_CLONE ""
    #elif DDMLAB_VECTOR_BITS < 512
      #define CLONED __attribute__((target_clones(FOR_AVX2, "default")))
      #define WIDEST_CLONE "AVX2"
    #else
      #define CLONED __attribute__((target_clones(FOR_AVX512, FOR_AVX2, "default")))
      #define WIDEST_CLONE "AVX-512"
    #endif
    #ifdef __GNUC__  /* A clone's helpers must be compiled inside it, for its instruction set. */
      #undef CYTHON_INLINE
      #define CYTHON_INLINE inline __attribute__((always_inline))
    #endif
    """
    ctypedef void cloned "CLONED void"
    ctypedef const double* In "const double *__restrict"
    ctypedef double* Out "double *__restrict"

    const char* WIDEST_CLONE

    const double TINY "1e-300"  # stands in for 0 in a divisor or a logarithm
    const double LOG_OF_TINY "(-690.7755278982137)"
    const double LOG_OF_ZERO "(-1e300)"  # finite, so that the difference of two is not NaN
    const double LARGEST_EXPONENT "700.0"  # exp is a normal number this far either side of 0
    const double LARGEST_EXP "1.0142320547350045e304"
    const double LOG_TWO "0.6931471805599453"
    const double OVER_LOG_TWO "1.4426950408889634"
    const double ROUNDER "6755399441056767.0"  # 1.5·2⁵² + 1023: adding it leaves a biased exponent
    const double EXPONENT_OFFSET "4503599627371519.0"  # 2⁵² + 1023
    const double SERIES_REACH "0.04"  # within this of 0, 1 - exp(-x) loses more than its series


cdef enum:
    LANES = 8  # doubles in the widest vector
    UPPER = 0
    LOWER = 1


cdef union Bits:
    double real
    uint64_t whole


cdef inline Py_ssize_t padded(Py_ssize_t n) noexcept nogil:
    """Loops run over whole vectors, so arrays are this long."""
    return (n + LANES - 1) & -LANES


cdef inline double at_least(double x, double low) noexcept nogil:
    return low if x < low else x  # NaN stays NaN


cdef inline double at_most(double x, double high) noexcept nogil:
    return high if x > high else x


cdef inline double square(double x) noexcept nogil:
    return x * x


# Both of these mend their extremes last. Of a clamp that came first, GCC makes many blends.
# Their coefficients are Taylor's, economised by Chebyshev polynomials.

cdef inline double exp(double x) noexcept nogil:
    """Good to 1e-13. It is 0 below -700, as subnormal numbers are slow."""
    cdef double r, q, even, odd, result
    cdef Bits power
    power.real = x * OVER_LOG_TWO + ROUNDER  # rounds into the low bits
    r = x - (power.real - ROUNDER) * LOG_TWO
    q = r * r
    even = 1 + q * (0.499999999999551 + q * (0.04166666678628104 + q * (
        0.001388883910717376 + q * 2.486787206587467e-5)))
    odd = 1 + q * (0.166666666666483 + q * (0.008333333353718986 + q * (
        1.984120875394296e-4 + q * 2.762510345612561e-6)))
    power.whole <<= 52
    result = LARGEST_EXP if x > LARGEST_EXPONENT else (even + r * odd) * power.real
    return 0 if x < -LARGEST_EXPONENT else result


cdef inline double log(double x) noexcept nogil:
    """Good to 1e-13. Anything under TINY counts as TINY."""
    cdef Bits mantissa, exponent
    cdef double s, q, result
    mantissa.real = x
    mantissa.whole += 0x00095F619980C433ULL  # centres the mantissa on 1, in [√½, √2)
    exponent.whole = (mantissa.whole >> 52) | 0x4330000000000000ULL
    mantissa.whole = (mantissa.whole & 0x000FFFFFFFFFFFFFULL) + 0x3FE6A09E667F3BCDULL
    s = (mantissa.real - 1) / (mantissa.real + 1)
    q = s * s
    s *= 2 + q * (0.6666666666737969 + q * (0.3999999879230768 + q * (
        0.2857175539173309 + q * (0.2219135426044558 + q * 0.1936344536845969))))
    result = (exponent.real - EXPONENT_OFFSET) * LOG_TWO + s + (x - x)  # keeps NaN
    return LOG_OF_TINY if x < TINY else result


cdef inline double mean_decay(double x) noexcept nogil:
    """(1 - exp(-x)) / x, the mean of exp(-s) over s from 0 to x."""
    cdef double series = 1 - x * (1 / 2. - x * (1 / 6. - x * (1 / 24. - x * (
        1 / 120. - x * (1 / 720. - x * (1 / 5040.))))))
    return series if fabs(x) < SERIES_REACH else (1 - exp(-x)) / x
