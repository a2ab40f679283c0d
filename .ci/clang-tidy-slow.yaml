# The checks that .clang-tidy omits because of their cost. The step tidy-slow runs them.
Checks: >
  -*,
  bugprone-assert-side-effect,
  bugprone-infinite-loop,
  bugprone-misplaced-widening-cast,
  bugprone-multiple-statement-macro,
  bugprone-not-null-terminated-result,
  bugprone-signed-char-misuse,
  bugprone-sizeof-expression,
  bugprone-spuriously-wake-up-functions,
  bugprone-stringview-nullptr,
  bugprone-suspicious-semicolon,
  bugprone-suspicious-string-compare,
  bugprone-undelegated-constructor,
  bugprone-unused-raii,
  bugprone-unused-return-value,
  misc-unused-using-decls,
  modernize-use-nullptr,
  modernize-use-using,
  readability-container-size-empty,
  readability-redundant-control-flow
WarningsAsErrors: '*'
HeaderFilterRegex: '/(include/actfn|tests|tools|bench|examples)/'
