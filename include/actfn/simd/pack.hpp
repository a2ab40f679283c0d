// The number type of the kernels: several SIMD batches that execute each operation together.
//
// The out-of-order window is too small to overlap one long dependency chain with the next, so a
// pack interleaves independent chains. Every operator rounds exactly where it is written, and
// scalars convert implicitly, so a kernel reads like its formula.
#pragma once

#include "actfn/simd/memory.hpp"

ACTFN_QUIET_BEGIN
ACTFN_BEGIN
namespace simd {

/// The accuracy of an approximation. `Full` is that of the scalar type. `Reduced` is a relative
/// error of about 1.5e-4, which is 1/25 ULP of bfloat16.
enum class Precision { Full, Reduced };

template <class PackFormat, std::size_t... I>
struct Pack;

/// Not a member of `PackMask`, so that the message appears once and not for each width of pack.
template <bool IsAllowed>
constexpr bool convert_mask_to_bool() {
  static_assert(IsAllowed,
                "actfn: a comparison of packs has one result for each lane, so it cannot be the "
                "condition of ?: or if; use select(condition, a, b), min or max");
  return false;
}

/// One boolean for each lane of a `Pack`.
template <class PackFormat, std::size_t... I>
struct PackMask {
  using Value = Pack<PackFormat, I...>;
  using In = const PackMask&;

  BatchMask<RealOf<PackFormat>> part[sizeof...(I)];

  explicit operator bool() const { return convert_mask_to_bool<sizeof...(I) == 0>(); }

  friend ACTFN_INLINE PackMask operator&(In a, In b) { return {{(a.part[I] & b.part[I])...}}; }
  friend ACTFN_INLINE PackMask operator|(In a, In b) { return {{(a.part[I] | b.part[I])...}}; }
  friend ACTFN_INLINE PackMask operator&&(In a, In b) { return a & b; }
  friend ACTFN_INLINE PackMask operator||(In a, In b) { return a | b; }
  // An explicit call, because nvcc drops the `...` after a unary operator here.
  friend ACTFN_INLINE PackMask operator!(In a) { return {{a.part[I].operator~()...}}; }
  friend ACTFN_INLINE bool any(In a) { return xsimd::any((a.part[I] | ...)); }
  friend ACTFN_INLINE Value select(In mask, const Value& a, const Value& b) {
    return Value::of(xsimd::select(mask.part[I], a.part[I], b.part[I])...);
  }
  friend ACTFN_INLINE Value zero_unless(In mask, const Value& x) {
    return Value::of(native::zero_unless(mask.part[I], x.part[I])...);
  }
  friend ACTFN_INLINE Value zero_if(In mask, const Value& x) {
    return Value::of(native::zero_if(mask.part[I], x.part[I])...);
  }
  /// a * b where `mask` is true, else +0.
  friend ACTFN_INLINE Value multiply_if(In mask, const Value& a, const Value& b) {
    return Value::of(
        native::optimization_barrier(native::zero_unless(mask.part[I], a.part[I] * b.part[I]))...);
  }
  /// a * b where `mask` is true, else `other`.
  friend ACTFN_INLINE Value multiply_else(In mask, const Value& a, const Value& b,
                                          const Value& other) {
    return Value::of(native::optimization_barrier(
        xsimd::select(mask.part[I], a.part[I] * b.part[I], other.part[I]))...);
  }
};

/// `PackFormat` is float, double or `Bfloat16`. The last has float lanes and `Precision::Reduced`.
template <class PackFormat, std::size_t... I>
struct Pack {
  using Scalar = RealOf<PackFormat>;
  using Part = Batch<Scalar>;
  using Mask = PackMask<PackFormat, I...>;
  using In = const Pack&;
  static constexpr Precision precision = is_half<PackFormat> ? Precision::Reduced : Precision::Full;
  static constexpr std::size_t unroll_factor = sizeof...(I);
  static constexpr std::size_t size = unroll_factor * lanes<Scalar>;

  Part part[unroll_factor];

  Pack() = default;
  // Copies each register separately: g++ would copy a whole pack, or a const batch, through memory.
  ACTFN_INLINE Pack(In x) : part{Part(x.part[I].data)...} {}
  ACTFN_INLINE Pack& operator=(In x) {  // NOLINT(bugprone-unhandled-self-assignment)
    ((part[I].data = x.part[I].data), ...);
    return *this;
  }

  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  ACTFN_INLINE Pack(Number x)  // NOLINT(google-explicit-constructor)
      : part{(void(I), Part(static_cast<Scalar>(x)))...} {}

  template <class Other>
  explicit ACTFN_INLINE Pack(const Pack<Other, I...>& x) : part{Part(x.part[I].data)...} {}

  template <class... Batches>
  static ACTFN_INLINE Pack of(const Batches&... batches) {
    Pack pack;
    ((pack.part[I].data = batches.data), ...);
    return pack;
  }
  /// Like `of`, with a barrier that prevents reassociation of the sums in `batches`.
  template <class... Batches>
  static ACTFN_INLINE Pack of_sums(const Batches&... batches) {
    Pack pack;
    ((pack.part[I] = native::reassociation_barrier(batches)), ...);
    return pack;
  }

  /// The pack whose batch i is generator(i).
  template <class Generator>
  static ACTFN_INLINE Pack generate(const Generator& generator) {
    Pack pack;
    ((pack.part[I] = generator(I)), ...);
    return pack;
  }

  /// The pack whose batches all equal `batch`.
  static ACTFN_INLINE Pack repeat(const Part& batch) { return of((void(I), batch)...); }

  static ACTFN_INLINE Pack from_bits(Bits<Scalar> bits) {
    return of_bits((void(I), Batch<Bits<Scalar>>(bits))...);
  }

  /// -inf, behind a barrier for builds with -ffinite-math-only.
  static ACTFN_INLINE Pack minus_infinity() {
    const Pack value = from_bits(sign_bit<Scalar> | exponent_field<Scalar>);
    return of_sums(value.part[I]...);
  }

  /// If `Paired`, the elements are bfloat16 and the lanes are in the order of `load_pair`.
  template <bool Paired = false, class S>
  static ACTFN_INLINE Pack load(const S* source) {
    Pack pack;
    if constexpr (Paired) {
      ((I % 2 == 0 ? load_pair(source + I * lanes<float>, pack.part[I], pack.part[I | 1]) : void()),
       ...);
    } else if constexpr (is_half<S>) {
      ((pack.part[I] = simd::load(source + I * lanes<float>)), ...);
    } else {
      ((pack.part[I] = Part::load_unaligned(source + I * lanes<S>)), ...);
    }
    return pack;
  }
  /// If `streaming`, `destination` must be aligned to the size of a batch.
  template <bool Paired = false, Rounding R = Rounding::TiesToEven, class S>
  ACTFN_INLINE void store(S* destination, [[maybe_unused]] bool streaming = false) const {
    if constexpr (Paired) {
      ((I % 2 == 0 ? store_pair<R>(destination + I * lanes<float>, part[I], part[I | 1], streaming)
                   : void()),
       ...);
    } else {
      (simd::store<R>(destination + I * lanes<Scalar>, part[I], streaming), ...);
    }
  }

  friend ACTFN_INLINE Pack operator-(In a) { return of(-a.part[I]...); }
  friend ACTFN_INLINE Pack operator+(In a, In b) { return of_sums((a.part[I] + b.part[I])...); }
  friend ACTFN_INLINE Pack operator-(In a, In b) { return of_sums((a.part[I] - b.part[I])...); }
  friend ACTFN_INLINE Pack operator*(In a, In b) {
    return of(native::optimization_barrier(a.part[I] * b.part[I])...);
  }
  friend ACTFN_INLINE Pack operator/(In a, In b) {
    return of(native::divide(a.part[I], b.part[I])...);
  }
  ACTFN_INLINE Pack& operator+=(In b) { return *this = *this + b; }
  ACTFN_INLINE Pack& operator-=(In b) { return *this = *this - b; }
  ACTFN_INLINE Pack& operator*=(In b) { return *this = *this * b; }
  ACTFN_INLINE Pack& operator/=(In b) { return *this = *this / b; }
  friend ACTFN_INLINE Pack fma(In a, In b, In c) {
    return of_sums(native::fma(a.part[I], b.part[I], c.part[I])...);
  }
  friend ACTFN_INLINE Pack fnma(In a, In b, In c) {
    return of_sums(native::fnma(a.part[I], b.part[I], c.part[I])...);
  }
  friend ACTFN_INLINE Pack fms(In a, In b, In c) {
    return of_sums(native::fms(a.part[I], b.part[I], c.part[I])...);
  }

  friend ACTFN_INLINE Mask operator<(In a, In b) { return {{(a.part[I] < b.part[I])...}}; }
  friend ACTFN_INLINE Mask operator<=(In a, In b) { return {{(a.part[I] <= b.part[I])...}}; }
  friend ACTFN_INLINE Mask operator>(In a, In b) { return b < a; }
  friend ACTFN_INLINE Mask operator>=(In a, In b) { return b <= a; }
  friend ACTFN_INLINE Mask operator==(In a, In b) { return {{(a.part[I] == b.part[I])...}}; }
  friend ACTFN_INLINE Mask operator!=(In a, In b) { return {{(a.part[I] != b.part[I])...}}; }
  friend ACTFN_INLINE Mask not_less(In a, In b) {
    return {{native::not_less(a.part[I], b.part[I])...}};
  }
  friend ACTFN_INLINE Mask not_greater(In a, In b) { return not_less(b, a); }

  friend ACTFN_INLINE Pack abs(In x) { return of(xsimd::abs(x.part[I])...); }
  friend ACTFN_INLINE Pack sqrt(In x) { return of(native::square_root(x.part[I])...); }
  /// These propagate a NaN in x, and take one instruction.
  friend ACTFN_INLINE Pack min_propagate_nan(In x, In limit) {
    return of(native::min_propagate_nan(x.part[I], limit.part[I])...);
  }
  friend ACTFN_INLINE Pack max_propagate_nan(In x, In limit) {
    return of(native::max_propagate_nan(x.part[I], limit.part[I])...);
  }
  friend ACTFN_INLINE Pack clamp(In x, In low, In high) {
    return min_propagate_nan(max_propagate_nan(x, low), high);
  }
  /// These propagate a NaN in either argument.
  friend ACTFN_INLINE Pack(min)(In a, In b) { return propagate_nan(b, min_propagate_nan(a, b)); }
  friend ACTFN_INLINE Pack(max)(In a, In b) { return propagate_nan(b, max_propagate_nan(a, b)); }
  /// NaN where x is NaN, else y.
  friend ACTFN_INLINE Pack propagate_nan(In x, In y) {
    return of(native::propagate_nan(x.part[I], y.part[I])...);
  }
  /// y where x > 0, +0 where x <= 0, and NaN where x is NaN.
  friend ACTFN_INLINE Pack if_positive(In x, In y) {
    return of(native::if_positive(x.part[I], y.part[I])...);
  }
  /// `magnitude`, which is not negative, with the sign of `sign`.
  friend ACTFN_INLINE Pack copy_sign(In magnitude, In sign) {
    return of_bits((magnitude.bits(I) | (sign.bits(I) & Batch<Bits<Scalar>>(sign_bit<Scalar>)))...);
  }
  friend ACTFN_INLINE Pack optimization_barrier(In x) {
    return of(native::optimization_barrier(x.part[I])...);
  }

  // These treat each lane's bits as an unsigned integer.
  friend ACTFN_INLINE Pack bits_add(In a, In b) { return of_bits((a.bits(I) + b.bits(I))...); }
  friend ACTFN_INLINE Pack bits_subtract(In a, In b) { return of_bits((a.bits(I) - b.bits(I))...); }
  friend ACTFN_INLINE Pack bits_and(In a, Bits<Scalar> b) {
    return of_bits((a.bits(I) & Batch<Bits<Scalar>>(b))...);
  }
  friend ACTFN_INLINE Pack bits_left(In a, int shift) { return of_bits((a.bits(I) << shift)...); }
  friend ACTFN_INLINE Pack bits_right(In a, int shift) { return of_bits((a.bits(I) >> shift)...); }
  friend ACTFN_INLINE Mask bits_equal(In a, In b) {
    return {{xsimd::batch_bool_cast<Scalar>(a.bits(I) == b.bits(I))...}};
  }
  template <std::size_t Size>
  friend ACTFN_INLINE Pack look_up(const Bits<Scalar> (&table)[Size], In index) {
    return of_bits(native::look_up(table, index.bits(I))...);
  }

  ACTFN_INLINE Batch<Bits<Scalar>> bits(std::size_t i) const { return as_bits(part[i]); }

  template <class... Batches>
  static ACTFN_INLINE Pack of_bits(const Batches&... batches) {
    return of(xsimd::bitwise_cast<Scalar>(batches)...);
  }
};

template <class PackFormat, std::size_t... I>
Pack<PackFormat, I...> deduce_pack(std::index_sequence<I...>);

/// A pack of `Batches` batches.
template <class PackFormat, std::size_t Batches = 1>
using Vector = decltype(deduce_pack<PackFormat>(std::make_index_sequence<Batches>()));

/// The `PackFormat` for a call whose arrays have these types.
template <class S, class... Others>
struct CommonFormat {
  static constexpr bool is_bfloat16 =
      (std::is_same_v<Format<S>, Bfloat16> && ... && std::is_same_v<Format<Others>, Bfloat16>);
  using PackFormat = std::conditional_t<is_bfloat16, Bfloat16, RealOf<S>>;
};
template <class... S>
using PackFormatFor = typename CommonFormat<S...>::PackFormat;

template <class X>
inline constexpr bool is_pack = false;
template <class PackFormat, std::size_t... I>
inline constexpr bool is_pack<Pack<PackFormat, I...>> = true;

/// The results of an operation with several outputs.
template <class V, std::size_t Count>
struct PackArray {
  V item[Count];
};

template <class V, class... Others>
ACTFN_INLINE PackArray<V, 1 + sizeof...(Others)> make_pack_array(const V& first,
                                                                 const Others&... others) {
  return {{first, others...}};
}

/// Calls visit(i) for i in [0, Count), unrolled, with i a compile-time constant.
template <class Visit, std::size_t... I>
ACTFN_INLINE void unroll(const Visit& visit, std::index_sequence<I...>) {
  (visit(std::integral_constant<std::size_t, I>()), ...);
}
template <std::size_t Count, class Visit>
ACTFN_INLINE void unroll(const Visit& visit) {
  unroll(visit, std::make_index_sequence<Count>());
}

}  // namespace simd
ACTFN_END
ACTFN_QUIET_END
