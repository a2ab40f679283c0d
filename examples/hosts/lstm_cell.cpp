// An LSTM cell on fixed-size vectors that never allocates, as an audio thread needs.
// With these two lines, Eigen asserts on any allocation.
#undef NDEBUG
#define EIGEN_NO_MALLOC

#include <Eigen/Core>
#include <actfn/actfn.hpp>
#include <cmath>

#include "common/check.hpp"

template <int Inputs, int Units>
struct LstmCell {
  using Input = Eigen::Matrix<float, Inputs, 1>;
  using State = Eigen::Array<float, Units, 1>;
  // The input, forget and output gates, then the candidate.
  using Gates = Eigen::Matrix<float, 4 * Units, 1>;

  Eigen::Matrix<float, 4 * Units, Inputs> input_weights;
  Eigen::Matrix<float, 4 * Units, Units> state_weights;
  Gates bias;
  State cell = State::Zero();
  State hidden = State::Zero();

  [[nodiscard]] Gates sums(const Input& x) const {
    return input_weights.lazyProduct(x) + state_weights.lazyProduct(hidden.matrix()) + bias;
  }

  void step(const Input& x) {
    const actfn::Sigmoid<float> sigmoid;
    const actfn::Tanh<float> tanh;
    const auto update = [&](auto input, auto forget, auto output, auto candidate, auto state) {
      const auto next = sigmoid(forget) * state + sigmoid(input) * tanh(candidate);
      return std::array{sigmoid(output) * tanh(next), next};
    };
    const Gates gates = sums(x);
    const auto part = [&](int i) { return gates.template segment<Units>(i * Units); };
    actfn::transform(update, actfn::in(part(0), part(1), part(2), part(3), cell),
                     actfn::out(hidden, cell));
  }
};

int main() {
  constexpr int units = 8;
  using Cell = LstmCell<3, units>;
  Cell lstm;
  lstm.input_weights.setRandom();
  lstm.state_weights.setRandom();
  lstm.bias.setRandom();

  examples::Check check;
  const auto sigmoid = [](double x) { return 1 / (1 + std::exp(-x)); };
  for (int time = 0; time < 50; ++time) {
    const Cell::Input x = Cell::Input::Random();
    const Eigen::Matrix<double, units, 4> z = lstm.sums(x).cast<double>().reshaped(units, 4);
    const Eigen::Array<double, units, 1> previous = lstm.cell.cast<double>();
    lstm.step(x);
    for (int i = 0; i < units; ++i) {
      const double cell = sigmoid(z(i, 1)) * previous[i] + sigmoid(z(i, 0)) * std::tanh(z(i, 3));
      check.near("cell", lstm.cell[i], cell);
      check.near("hidden", lstm.hidden[i], sigmoid(z(i, 2)) * std::tanh(cell));
    }
  }
  return check.finish();
}
