// A property test of every call of every kind of functor, on both sides of each size threshold.
//
// A call must match the same call on each slice alone, which is contiguous, is not 16-bit, and is
// too small for threads. Overlap and threads must then change no bit.
#include "support/erased_calls.hpp"
#include "support/modes.hpp"

namespace test::runtime_thresholds {

using namespace actfn;

struct TestShape {
  Extents extents;
  /// Whether the rows have `valid` lengths.
  bool is_masked = false;
};

std::vector<TestShape> make_shapes() {
  constexpr std::size_t short_row = tuning::max_short_row_size;
  constexpr std::size_t section = tuning::section_size<float>;
  constexpr std::size_t tile = tuning::slice_tile_bytes / sizeof(float);
  constexpr std::size_t block = core::max_block_bytes / sizeof(float);
  constexpr std::size_t parallel = tuning::min_parallel_size;
  std::vector<TestShape> shapes = {{{0, 5, 1}}, {{2, 3, 0}}, {{1, 1, 1}}, {{1, 37, 1}}};
  for (const std::size_t above : {0U, 1U}) {
    shapes.insert(shapes.end(),
                  {// Transposed rows, and the slices in a block.
                   {{simd::lanes<float> - 1 + above, 5, 1}},
                   {{block + above, 3 + above, 1}},
                   {{19, tuning::max_interleaved_size + above, 1}},
                   {{35, short_row + above, 1}},
                   {{2, 3, block + above}},
                   // Rows that the map executor takes one at a time or gathers.
                   {{tuning::max_separate_rows + above, tuning::min_separate_row_size, 1}, true},
                   // Sections of a sum, and chunks of a row or of columns.
                   {{2, section + above, 1}, above == 1},
                   {{1, tile + above, 1}},
                   {{1, tuning::max_plain_terms + above, 19}}});
  }
  shapes.insert(shapes.end(), {{{3, tile + 77, 1}, true},
                               {{2, 170, 35}},
                               // Threads and partial sums.
                               {{255, (parallel - 1) / 255, 1}},
                               {{4, 16, parallel / 64}},
                               {{parallel / 23 + 1, 23, 1}}});
  return shapes;
}

/// The operands of one call, with one spare element at each end.
template <class S>
using Buffers = std::vector<std::vector<S>>;

template <class S>
std::vector<S*> get_pointers(Buffers<S>& buffers) {
  std::vector<S*> pointers;
  for (auto& buffer : buffers) pointers.push_back(buffer.data() + 1);
  return pointers;
}

/// The initial contents of each kind of operand of `ErasedCall`, in S and widened to its real type.
template <class S>
struct InitialValues {
  InitialValues(const Extents& shape, unsigned seed) {
    const auto normal = make_normal_values<float>(count_elements(shape) + 2, seed);
    const std::size_t per_slice_size = shape.outer * shape.inner + 2;
    const float probability_scale = 0.05F / static_cast<float>(shape.length);
    for (const char kind : std::string("xdplsYR")) {
      const std::size_t size = is_per_slice(kind) ? per_slice_size : normal.size();
      std::vector<S>& values = stored[kind];
      values.assign(size, not_a_number<S>());
      for (std::size_t i = 0; !is_output(kind) && i < size; ++i) {
        const float z = normal[kind == 'x' ? i : normal.size() - 1 - i];
        const float magnitude = std::abs(z);
        values[i] = S(kind == 'p'   ? magnitude * probability_scale
                      : kind == 'l' ? -1 - magnitude
                                    : z);
      }
      widened[kind] = std::vector<RealOf<S>>(values.begin(), values.end());
    }
  }

  std::map<char, std::vector<S>> stored;
  std::map<char, std::vector<RealOf<S>>> widened;
};

/// Compares the outputs and the sums of a call with those of `real_call` on one slice at a time.
template <class S, class Real>
void check_against_single_slices(const ErasedCall<Real>& real_call, const CallData<Real>& data,
                                 const InitialValues<S>& initial, const Buffers<S>& results,
                                 const Sums& sums) {
  const Extents& shape = data.shape;
  const std::string& kinds = real_call.operand_kinds;
  const std::size_t slice_count = shape.outer * shape.inner;
  const double factor = real_call.is_mean ? 1 / static_cast<double>(slice_count) : 1;
  const auto storage_error = static_cast<double>(sizeof(S) == 2 ? epsilon<bfloat16>() / 2 : 0);
  const auto real_error = static_cast<double>(128 * epsilon<Real>());
  Buffers<Real> slice_buffers(kinds.size(), std::vector<Real>(shape.length + 2));
  const std::vector<Real*> pointers = get_pointers(slice_buffers);
  std::vector<const Real*> inputs;
  for (const char kind : kinds) inputs.push_back(initial.widened.at(kind).data() + 1);
  Sums expected_sums(sums.size()), magnitudes(sums.size());
  for (std::size_t slice = 0; slice < slice_count; ++slice) {
    const std::size_t first_element = get_flat_index(shape, slice, 0);
    for (std::size_t k = 0; k < kinds.size(); ++k) {
      const bool is_single = is_per_slice(kinds[k]);
      const Real* const from = inputs[k] + (is_single ? slice : first_element);
      Real* const to = pointers[k];
      for (std::size_t i = 0; i < (is_single ? 1 : shape.length); ++i)
        to[i] = from[i * shape.inner];
    }
    const Sums terms = real_call.run({data, {1, shape.length, 1}, slice}, pointers.data());
    for (std::size_t i = 0; i < terms.size(); ++i) {
      expected_sums[i] += terms[i] * factor;
      magnitudes[i] += std::abs(terms[i] * factor);
    }
    for (std::size_t k = 0; k < kinds.size(); ++k) {
      if (!is_output(kinds[k])) continue;
      const bool is_single = is_per_slice(kinds[k]);
      const S* const actual = results[k].data() + 1 + (is_single ? slice : first_element);
      const Real* const unscaled = pointers[k];
      for (std::size_t i = 0; i < (is_single ? 1 : shape.length); ++i) {
        const double expected = unscaled[i] * factor;
        const double value = static_cast<Real>(actual[i * shape.inner]);
        if (value == expected) continue;
        // Sums run in another order down columns, and their terms are of the order of 1 / length.
        const double tolerance = (storage_error + real_error) * std::abs(expected) +
                                 real_error * factor / std::sqrt(static_cast<double>(shape.length));
        if (std::abs(value - expected) <= tolerance) continue;
        FAIL("operand " << k << ", slice " << slice << ", element " << i << ": actual " << value
                        << ", expected " << expected);
      }
    }
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (sums[i] == expected_sums[i] ||
        std::abs(sums[i] - expected_sums[i]) <= real_error * magnitudes[i]) {
      continue;
    }
    FAIL("sum " << i << ": actual " << sums[i] << ", expected " << expected_sums[i]);
  }
}

/// Runs a call with one output `offset` elements from an input, and compares all memory.
template <class S>
void check_overlap(const ErasedCall<S>& call, const CallData<S>& data, const Buffers<S>& initial,
                   const Buffers<S>& results, const Sums& sums, int offset, std::mt19937& random) {
  const std::string& kinds = call.operand_kinds;
  const std::size_t input_count = kinds.find_first_of("YR");
  if (input_count == std::string::npos) return;
  const std::size_t output = input_count + random() % (kinds.size() - input_count);
  std::size_t input = random() % input_count;
  if (is_per_slice(kinds[input])) input = 0;
  INFO("operand " << output << " at offset " << offset << " from operand " << input);
  Buffers<S> actual = initial, expected = results;
  std::vector<S*> pointers = get_pointers(actual);
  pointers[output] = pointers[input] + offset;
  std::copy(results[output].begin() + 1, results[output].end() - 1,
            expected[input].begin() + 1 + offset);
  expected[output] = initial[output];
  REQUIRE(same_bits(call.run({data, data.shape, 0}, pointers.data()), sums));
  for (std::size_t k = 0; k < kinds.size(); ++k) REQUIRE(forms_agree(actual[k], expected[k]));
}

TEMPLATE_TEST_CASE("every call matches single slices at any size, overlap and thread count", "",
                   float, Bfloat16) {
  using S = TestType;
  using Real = RealOf<S>;
  std::mt19937 random(22);
  const auto calls = make_erased_calls<S>();
  const auto real_calls = make_erased_calls<Real>();
  for (const TestShape& test_shape : make_shapes()) {
    const Extents& shape = test_shape.extents;
    const auto seed = static_cast<unsigned>(random());
    const InitialValues<S> values(shape, seed);
    const CallData<S> data(shape, test_shape.is_masked, seed);
    const CallData<Real> real_data(shape, test_shape.is_masked, seed);
    for (std::size_t index = 0; index < calls.size(); ++index) {
      const ErasedCall<S>& call = calls[index];
      if (call.needs_rows && shape.inner != 1) continue;
      INFO(call.name << " on " << shape.outer << " x " << shape.length << " x " << shape.inner);
      Buffers<S> initial;
      for (const char kind : call.operand_kinds) initial.push_back(values.stored.at(kind));
      Buffers<S> results;
      Sums sums;
      for_each_thread_count([&](int thread_count) {
        if (thread_count > 1 && count_elements(shape) < tuning::min_parallel_size) return;
        INFO(thread_count << " threads");
        Buffers<S> actual = initial;
        const Sums actual_sums = call.run({data, shape, 0}, get_pointers(actual).data());
        if (thread_count == 1) {
          results = actual, sums = actual_sums;
          check_against_single_slices(real_calls[index], real_data, values, results, sums);
        }
        REQUIRE(same_bits(actual_sums, sums));
        for (std::size_t k = 0; k < actual.size(); ++k) {
          REQUIRE((same_bits(actual[k], results[k]) &&
                   same_bits(&actual[k].front(), &initial[k].front(), 1) &&
                   same_bits(&actual[k].back(), &initial[k].back(), 1)));
        }
        if (thread_count == 3) return;
        for (const int offset : {0, random() % 2 == 0 ? -1 : 1}) {
          check_overlap(call, data, initial, results, sums, offset, random);
        }
      });
    }
  }
}

TEST_CASE("a sum includes every element when it has the maximum number of partial sums") {
  const std::size_t size = (tuning::max_partial_sums + 1) * tuning::elements_per_thread + 8;
  const Floats x(size, -1);
  const std::vector<int> labels(size / 8);
  for_each_thread_count([&](int /*thread_count*/) {
    CHECK(LeakyRelu<>().parameter_gradients(x, x)[0] == static_cast<float>(size));
    const float mean = SoftmaxCrossEntropy<>().mean(x, labels, Extents{size / 8, 8, 1});
    CHECK(std::abs(mean - std::log(8.0)) < 1e-6);
  });
}

}  // namespace test::runtime_thresholds
