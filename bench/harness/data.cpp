#include "harness/data.hpp"

#include <Eigen/Core>
#include <actfn/verify.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>
#include <memory>
#include <random>
#include <type_traits>

namespace bench {
namespace {

// Longer inputs repeat with this period, which is too long for a branch predictor to learn.
constexpr std::size_t period = std::size_t{1} << 17;
constexpr std::size_t page = 4096;

template <class T>
Format make_format() {
  using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;
  return {sizeof(T),
          static_cast<Wide>(std::numeric_limits<T>::epsilon()),
          static_cast<Wide>(std::numeric_limits<T>::min()),
          [](const void* array, std::size_t i) -> Real {
            return static_cast<Wide>(static_cast<const T*>(array)[i]);
          },
          [](void* array, std::size_t i, Real value) {
            static_cast<T*>(array)[i] = static_cast<T>(static_cast<Wide>(value));
          },
          [](Real got, Real exact) {
            return actfn::verify::ulp_error(static_cast<T>(static_cast<Wide>(got)), exact);
          }};
}

// The buffer of this name, which `fill` fills when it is new. Each array of a call starts at its
// own `phase` within a page, so that no kernel's loads keep colliding with its latest stores.
template <class Fill>
void* buffer(const std::string& name, std::size_t bytes, std::size_t phase, Fill fill) {
  static std::map<std::pair<std::string, std::size_t>, std::vector<unsigned char>> buffers;
  std::vector<unsigned char>& storage = buffers[{name, bytes}];
  const bool is_new = storage.empty();
  storage.resize(bytes + 3 * page);  // the spare page serves the misaligned input and over-reads
  void* start = storage.data();
  std::size_t space = storage.size();
  start = static_cast<unsigned char*>(std::align(page, bytes, start, space)) + phase;
  if (is_new) fill(start);
  return start;
}

void repeat(const Format& format, void* array, std::size_t filled, std::size_t n) {
  for (std::size_t i = filled; i < n; i += filled) {
    std::memcpy(format.at(array, i), array, std::min(filled, n - i) * format.bytes);
  }
}

void* random_array(const std::string& kind, const std::string& type, std::size_t n,
                   std::size_t phase) {
  const Format& format = format_of(type);
  return buffer(kind + type, n * format.bytes, phase, [&](void* array) {
    const double infinity = std::numeric_limits<double>::infinity();
    std::mt19937_64 bits(kind == "gradient" ? 2 : 1);
    std::normal_distribution<double> normal;
    std::uniform_real_distribution<double> uniform(-1, 1);
    for (std::size_t i = 0; i < period; ++i) {
      const double gauss = normal(bits);
      const double u = uniform(bits);
      double x = 3 * gauss;
      if (kind == "gradient") x = gauss;
      if (kind == "ones") x = 1;
      if (kind == "saturated") x = 300 * gauss;
      if (kind == "tiny") x = 1e-20 * gauss;
      if (kind == "masked" && u < 0) x = -infinity;
      if (kind == "infinite" && u < 0) x = std::copysign(infinity, gauss);
      if (kind == probe && i % 4 < 2) x = 80 * u;
      if (kind == probe && i % 4 == 2) x = std::copysign(std::exp2(15 * (u - 1)), gauss);
      format.write(array, i, x);
    }
    repeat(format, array, period, n + 1);
  });
}

// The operation's own input, such as the y of a backward call, made from x.
void* derived_array(const Cell& cell, const void* x, std::size_t skip) {
  const Operation& operation = *cell.operation;
  const Format& format = format_of(operation.key.type);
  const std::size_t n = size_of(cell.shape);
  return buffer(cell.text(), n * format.bytes, skip * format.bytes, [&](void* array) {
    const Shape shape = operation.sliced ? cell.shape : Shape{1, std::min(n, period), 1};
    const std::size_t block = shape.length * shape.inner;
    std::size_t blocks = 0;
    do {
      for (std::size_t j = 0; j < shape.inner; ++j) {
        const auto positions = slice_of(shape, blocks * shape.inner + j);
        const Values values = operation.input(gather(format, x, positions));
        for (std::size_t i = 0; i < values.size(); ++i) {
          format.write(array, positions[i], values[i]);
        }
      }
    } while (++blocks < shape.outer && blocks * block % period != 0);
    repeat(format, array, blocks * block, n);
  });
}

}  // namespace

const void* Format::at(const void* array, std::size_t i) const {
  return static_cast<const unsigned char*>(array) + i * bytes;
}

void* Format::at(void* array, std::size_t i) const {
  return static_cast<unsigned char*>(array) + i * bytes;
}

const Format& format_of(const std::string& type) {
  static const std::map<std::string, Format> formats = {
      {type_name<float>, make_format<float>()},
      {type_name<double>, make_format<double>()},
      {type_name<Eigen::bfloat16>, make_format<Eigen::bfloat16>()},
      {type_name<Eigen::half>, make_format<Eigen::half>()}};
  return formats.at(type);
}

std::string Cell::text() const {
  std::string extents = std::to_string(shape.length);
  if (operation->sliced) {
    extents = std::to_string(shape.outer) + 'x' + extents + 'x' + std::to_string(shape.inner);
  }
  return operation->key.text() + '/' + extents + '/' + input;
}

Job<void> job_for(const Cell& cell, bool derive) {
  const Operation& operation = *cell.operation;
  const std::string type = operation.key.type;
  const Format& format = format_of(type);
  const std::size_t n = size_of(cell.shape);
  std::size_t capacity = period;
  while (capacity < n) capacity *= 2;
  const std::size_t skip = cell.input == "misaligned" ? 1 : 0;
  const auto output = [&](const char* name, std::size_t phase) {
    return format.at(buffer(name, capacity * sizeof(double), phase, [](void*) {}), skip);
  };

  const void* x = format.at(random_array(cell.input, type, capacity, 0), skip);
  if (derive && operation.input) x = derived_array(cell, x, skip);
  const void* dy = random_array(cell.input == probe ? "ones" : "gradient", type, capacity, 1024);
  return {cell.shape,          n, x, format.at(dy, skip), output("y", 3072), output("z", 2048),
          operation.parameters};
}

std::vector<std::size_t> slice_of(const Shape& shape, std::size_t slice) {
  const std::size_t first = slice / shape.inner * shape.length * shape.inner + slice % shape.inner;
  std::vector<std::size_t> positions(shape.length);
  for (std::size_t i = 0; i < shape.length; ++i) positions[i] = first + i * shape.inner;
  return positions;
}

Values gather(const Format& format, const void* array, const std::vector<std::size_t>& positions) {
  Values values;
  values.reserve(positions.size());
  for (const std::size_t i : positions) values.push_back(format.read(array, i));
  return values;
}

}  // namespace bench
