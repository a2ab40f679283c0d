#include "support/values.hpp"

namespace test {

template <class S>
std::vector<S> make_normal_values(std::size_t count, unsigned seed, double standard_deviation) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal(0, standard_deviation);
  std::vector<S> values(count);
  for (S& value : values) value = narrow<S>(normal(random));
  return values;
}

template std::vector<float> make_normal_values(std::size_t, unsigned, double);
template std::vector<double> make_normal_values(std::size_t, unsigned, double);
template std::vector<half> make_normal_values(std::size_t, unsigned, double);
template std::vector<bfloat16> make_normal_values(std::size_t, unsigned, double);

}  // namespace test
