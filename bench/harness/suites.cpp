#include "harness/suites.hpp"

#include "harness/data.hpp"

namespace bench {
namespace {

std::vector<Shape> sizes(std::initializer_list<std::size_t> lengths) {
  std::vector<Shape> shapes;
  for (const std::size_t n : lengths) shapes.push_back({1, n, 1});
  return shapes;
}

std::vector<Shape> sweep(std::size_t outer, std::size_t inner) {
  std::vector<Shape> shapes;
  for (std::size_t n = 1; n <= 300; ++n) shapes.push_back({outer, n, inner});
  return shapes;
}

}  // namespace

std::map<std::string, std::vector<Grid>> suites() {
  constexpr bool sliced = true;
  constexpr bool flat = false;
  constexpr std::size_t mega = std::size_t{1} << 20;
  const std::string any = ".*";
  const std::string core = "Sigmoid|Tanh|Relu|Sptlu";
  const std::string matrix = core + "|Gelu|Silu|Softplus|Mish";
  const std::string softmaxes = "Softmax|LogSoftmax";
  const std::string both = "forward|backward";
  const std::string both_sliced = "forward|backward_from_output";
  const std::string wide = "float|double";
  const std::string raw = "ours/actfn";
  const std::string peers = raw + "|peer/.*";
  const std::string vector_peers = raw + "|peer/(?!std$).*";
  const std::string doors = "ours/actfn(-eigen|-fixed)?";
  const std::string eigen = doors + "|peer/Eigen.*";
  const std::string plain = eigen + "|peer/(xsimd.*|std.*|memcpy)";
  const std::string fused = "ours/(actfn|two-step)";
  const std::vector<Shape> cached = {{1, 10, 1},    {4096, 3, 1},   {4096, 10, 1}, {512, 100, 1},
                                     {16, 4096, 1}, {1, 131072, 1}, {1, 10, 4096}, {1, 1000, 64}};
  const std::vector<Shape> few = {{4096, 10, 1}, {16, 4096, 1}, {1, 10, 4096}};
  const std::vector<Shape> small = sizes({8, 16, 32, 64});

  std::map<std::string, std::vector<Grid>> all;
  all["cache"] = {{matrix, both, wide + "|bfloat16", peers, sizes({100, 2048, 65536})},
                  {softmaxes, both_sliced, wide, peers, cached, sliced}};
  all["memory"] = {
      {matrix + "|Identity", both, wide + "|bfloat16", vector_peers, sizes({32 * mega})},
      {softmaxes, both_sliced, wide, vector_peers, {{256, 131072, 1}}, sliced}};
  all["core"] = {{core + "|Identity", both, wide, plain, sizes({8, 100, 2048, 65536})},
                 {core + "|Identity", both, "float", plain, sizes({32 * mega})},
                 {"Softmax", both_sliced, wide, plain, cached, sliced}};
  all["catalogue"] = {{any, both, any, doors + "|peer/.*", sizes({2048})},
                      {any, "(?!step|hosted|recurrent).*", any, doors + "|peer/.*", few, sliced}};
  all["sizes"] = {{any, both, any, eigen, sizes({100, 65536})},
                  {any, "forward", any, doors, sizes({8 * mega})}};
  all["fused"] = {{matrix, "backward.*|forward_with_derivative", wide, fused, sizes({2048, 65536})},
                  {"Gated.*", both, wide, fused, sizes({2048, 65536})},
                  {"SoftmaxCrossEntropy", with_derivative, wide, fused, few, sliced}};
  all["transform"] = {{"Sigmoid|Gelu", "forward", "float|bfloat16", "ours/actfn(-transform)?",
                       sizes({100, 2048, 65536})}};
  const auto steps = [&](const char* functions, const std::vector<Shape>& shapes) {
    all["steps"].push_back({functions, "step", any, peers, shapes, sliced});
  };
  steps("MaskedSoftmax", {{512, 128, 1}, {64, 1024, 1}, {16, 4096, 1}});
  steps("CausalSoftmax", {{64, 64, 1}, {256, 256, 1}, {1024, 1024, 1}});
  steps("OnlineSoftmax", {{64, 128, 1}});
  steps("MeanLoss", {{4096, 10, 1}, {64, 1000, 1}, {10, 50257, 1}});
  steps("BinaryLoss", {{64, 1024, 1}});
  steps("BiasGeluTanh|Swiglu|SwigluBackward", {{64, 3072, 1}});
  steps("LstmCell", {{64, 512, 1}});
  const auto hosted = [&](const char* functions, const std::vector<Shape>& shapes) {
    all["hosted"].push_back({functions, "hosted|recurrent", any, peers, shapes, sliced});
  };
  hosted("Tanh|Relu|SigmoidOfSum", sizes({6, 8, 12, 16, 24, 32, 50, 64}));
  hosted("TanhBackward|(Tanh|Relu)OfExpression", sizes({10, 24, 64, 200, 1000}));
  hosted("Softmax|SoftmaxBackward",
         {{1, 10, 1}, {1, 100, 1}, {1, 1000, 1}, {32, 10, 1}, {32, 100, 1}, {32, 1000, 1}});
  hosted("BiasSigmoid|Prelu", {{4, 16, 1}, {10, 10, 1}, {8, 32, 1}, {32, 100, 1}});
  all["interfaces"] = {
      {"Relu|Sigmoid|Gelu", "forward", "float",
       "ours/actfn(-(eigen|scalar|batch|tensor|vector|nested|expression|transform))?",
       sizes({13, 77, 1111, 100003})}};
  const std::vector<Shape> turned = {
      {1, 30000, 8}, {8, 30000, 1}, {1, 3072, 1024}, {1024, 3072, 1}};
  all["cliffs"] = {
      {"Softmax", "forward", "float", raw, turned, sliced},
      {"Softmax", "forward", "float|bfloat16", raw, few, sliced},
      {"SoftmaxCrossEntropy",
       any,
       "float",
       raw + "(-valid)?",
       {{4096, 10, 1}, {512, 100, 1}},
       sliced},
      {"Gated.*", both, "float", raw + "(-interleaved)?", sizes({2048, 65536})},
      {"Prelu|LeakyRelu", both, "float|bfloat16", raw, sizes({100, 65536})},
      {"Tanh|Gelu", "forward", "float", raw, sizes({2048}), flat, {"ordinary", "tiny"}}};
  all["second"] = {{any, second_derivative, wide, peers, sizes({100, 2048, 65536})}};
  all["layouts"] = {{matrix, "forward", "float", "ours/actfn(-eigen|-biased|-block)?",
                     sizes({10000, 16384, 65536})}};
  for (const int chain : {1, 32}) {
    all["small"].push_back({matrix, "forward", "float", eigen, small, flat, {"ordinary"}, chain});
    all["small"].push_back(
        {"Softmax", "forward", "float", eigen, small, sliced, {"ordinary"}, chain});
  }
  all["inputs"] = {{matrix, both, wide, raw, sizes({2048}), flat, input_kinds},
                   {softmaxes, both_sliced, wide, raw, few, sliced, input_kinds}};
  all["fast"] = {{"Sigmoid|Tanh|Gelu|GeluTanh|Silu", both, "float", "ours/actfn-fast|" + peers,
                  sizes({100, 2048, 65536})},
                 {"Softmax", "forward", "float", "ours/actfn-fast|" + peers, few, sliced}};
  all["threads"] = {
      {"Sigmoid|Gelu", both, wide, "ours/actfn(-2-threads)?", sizes({100, 2048, 65536, mega})}};
  all["chain"] = {{"Relu|Sigmoid",
                   "forward",
                   "float",
                   raw + "|peer/(Eigen(-tanh)?|XNNPACK)",
                   sizes({mega / 4, mega, 2 * mega, 4 * mega, 8 * mega, 32 * mega}),
                   flat,
                   {"ordinary"},
                   4}};
  const std::string swept = raw + "|peer/Eigen(-slices|-tanh)?";
  all["sweep"] = {{"Sigmoid|Relu", "forward", "float", swept, sweep(1, 1)},
                  {"Softmax", "forward", "float", swept, sweep(64, 1), sliced}};

  const auto join = [&all](const char* name, std::initializer_list<const char*> parts) {
    std::vector<Grid>& grids = all[name];
    for (const char* part : parts) grids.insert(grids.end(), all[part].begin(), all[part].end());
  };
  join("default", {"core", "catalogue"});
  join("matrix", {"cache", "memory"});
  join("all",
       {"matrix", "steps", "default", "sizes", "fused", "transform", "layouts", "small", "hosted",
        "interfaces", "cliffs", "inputs", "fast", "second", "threads", "chain", "sweep"});
  return all;
}

}  // namespace bench
