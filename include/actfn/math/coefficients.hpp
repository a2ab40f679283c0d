// Written by tools/coefficients.py. Each list starts at the constant term, and each comment gives
// the worst error of the fit in exact arithmetic: relative, or absolute for the fast tier.
#pragma once

#include "actfn/math/polynomial.hpp"

ACTFN_BEGIN
namespace math::coefficients {

/// The bits of 2^(j / size), minus j shifted to the top of the mantissa.
alignas(64) inline constexpr simd::Bits<float> float_powers[] = {
    0x3f800000, 0x3f7ecd87, 0x3f7daac3, 0x3f7c980f, 0x3f7b95c2, 0x3f7aa43a, 0x3f79c3d3, 0x3f78f4f0,
    0x3f7837f0, 0x3f778d3a, 0x3f76f532, 0x3f767043, 0x3f75fed7, 0x3f75a15b, 0x3f75583f, 0x3f7523f6,
    0x3f7504f3, 0x3f74fbaf, 0x3f7508a4, 0x3f752c4d, 0x3f75672a, 0x3f75b9be, 0x3f76248c, 0x3f76a81e,
    0x3f7744fd, 0x3f77fbb8, 0x3f78ccdf, 0x3f79b907, 0x3f7ac0c7, 0x3f7be4ba, 0x3f7d257d, 0x3f7e83b3};
alignas(64) inline constexpr simd::Bits<double> double_powers[] = {
    0x3ff0000000000000, 0x3fefb5586cf9890f, 0x3fef72b83c7d517b, 0x3fef387a6e756238,
    0x3fef06fe0a31b715, 0x3feedea64c123422, 0x3feebfdad5362a27, 0x3feeab07dd485429,
    0x3feea09e667f3bcd, 0x3feea11473eb0187, 0x3feeace5422aa0db, 0x3feec49182a3f090,
    0x3feee89f995ad3ad, 0x3fef199bdd85529c, 0x3fef5818dcfba487, 0x3fefa4afa2a490da};

/// (e^r - 1) / r for |r| <= ln 2 / 2^(TableBits + 1).
template <class T, int TableBits>
inline constexpr auto exp = nullptr;
template <>  // 4.4e-09
inline constexpr auto exp<float, 0> =
    Polynomial<float, 6>{{1.00000000e+00F, 4.99999821e-01F, 1.66665167e-01F, 4.16710153e-02F,
                          8.36910028e-03F, 1.36715558e-03F}};
template <>  // 2.6e-08
inline constexpr auto exp<float, 3> =
    Polynomial<float, 3>{{1.00000000e+00F, 5.00064909e-01F, 1.66674271e-01F}};
template <>  // 5.4e-08
inline constexpr auto exp<float, 5> = Polynomial<float, 2>{{1.00001466e+00F, 5.00000894e-01F}};
template <>  // 4.1e-18
inline constexpr auto exp<double, 0> = Polynomial<double, 11>{
    {1.0000000000000000e+00, 5.0000000000000122e-01, 1.6666666666666485e-01, 4.1666666666519435e-02,
     8.3333333334499639e-03, 1.3888888946062561e-03, 1.9841269599924763e-04, 2.4801490835532021e-05,
     2.7557504868474007e-06, 2.7630991777504577e-07, 2.5025433795460473e-08}};
template <>  // 2.9e-18
inline constexpr auto exp<double, 3> = Polynomial<double, 7>{
    {1.0000000000000000e+00, 5.0000000000003031e-01, 1.6666666666664934e-01, 4.1666666568943626e-02,
     8.3333333540966115e-03, 1.3889784990435724e-03, 1.9841140795252106e-04}};
template <>  // 7.1e-18
inline constexpr auto exp<double, 4> =
    Polynomial<double, 6>{{1.0000000000000022e+00, 4.9999999999999689e-01, 1.6666666662853388e-01,
                           4.1666666684536786e-02, 8.3334962063537736e-03, 1.3888752068652293e-03}};

/// The same function for `Precision::Reduced`.
template <class T, int TableBits>
inline constexpr auto reduced_exp = nullptr;
template <>  // 1.0e-04
inline constexpr auto reduced_exp<float, 0> =
    Polynomial<float, 3>{{1.00019670e+00F, 5.04138708e-01F, 1.65176108e-01F}};
template <>  // 3.5e-06
inline constexpr auto reduced_exp<float, 3> =
    Polynomial<float, 2>{{1.00023448e+00F, 5.00014365e-01F}};
template <>  // 1.0e-04
inline constexpr auto reduced_exp<double, 0> =
    Polynomial<double, 3>{{1.0001966535887852e+00, 5.0413869106410369e-01, 1.6517649855891042e-01}};
template <>  // 3.5e-06
inline constexpr auto reduced_exp<double, 3> =
    Polynomial<double, 2>{{1.0002345354747344e+00, 5.0001486173485721e-01}};
template <>  // 4.3e-07
inline constexpr auto reduced_exp<double, 4> =
    Polynomial<double, 2>{{1.0000587335412634e+00, 5.0000457829383071e-01}};

/// (e^r - 1 - r) / r^2 for |r| <= ln 2 / 2.
template <class T>
inline constexpr auto expm1 = nullptr;
template <>  // 1.4e-08
inline constexpr auto expm1<float> = Polynomial<float, 5>{
    {4.99999970e-01F, 1.66665435e-01F, 4.16675061e-02F, 8.36655125e-03F, 1.38642732e-03F}};
template <>  // 3.0e-19
inline constexpr auto expm1<double> = Polynomial<double, 11>{
    {5.0000000000000000e-01, 1.6666666666666677e-01, 4.1666666666666609e-02, 8.3333333333214434e-03,
     1.3888888888923894e-03, 1.9841269886570144e-04, 2.4801587237132184e-05, 2.7557243777383954e-06,
     2.7557353408784534e-07, 2.5109185262910824e-08, 2.0889295081143523e-09}};

/// (tanh r - r) / r^3, in r^2, for |r| <= ln 2 / 4.
template <class T>
inline constexpr auto tanh = nullptr;
template <>  // 5.6e-08
inline constexpr auto tanh<float> = Polynomial<float, 2>{{-3.33312660e-01F, 1.31102815e-01F}};
template <>  // 4.2e-18
inline constexpr auto tanh<double> = Polynomial<double, 6>{
    {-3.3333333333332477e-01, 1.3333333332779146e-01, -5.3968252774028946e-02,
     2.1869370118766433e-02, -8.8572888049377116e-03, 3.4445911802420755e-03}};

/// (x / tanh x - 1) / x^2, in x^2, for |x| <= 9 in float and 19 in double.
template <class T>
inline constexpr auto coth = nullptr;
template <>  // 1.0e-08
inline constexpr auto coth<float> = rational(
    Polynomial<float, 4>{{2.26323200e+07F, 1.53187712e+06F, 2.15426230e+04F, 5.56957932e+01F}},
    Polynomial<float, 5>{
        {6.78969600e+07F, 9.12209300e+06F, 2.41678266e+05F, 1.46915283e+03F, 1.00000000e+00F}});
template <>  // 5.8e-17
inline constexpr auto coth<double> = rational(
    Polynomial<double, 9>{{1.2113127742434015e+22, 1.0324600751168463e+21, 2.6788480077268009e+19,
                           2.9562574733613037e+17, 1.5561907134024175e+15, 3.9849525089394077e+12,
                           4.6860213721077929e+09, 2.1406241999599906e+06, 2.4445926207261380e+02}},
    Polynomial<double, 10>{{3.6339383227302048e+22, 5.5200057738373334e+21, 2.1763958244127343e+20,
                            3.4211513024879370e+18, 2.5104169443847992e+16, 9.0457994631175578e+13,
                            1.5648355871567349e+11, 1.1684911594274636e+08, 2.8881981586153684e+04,
                            1.0000000000000000e+00}});

/// 2 atanh(w / 2) / w, in w^2, for |w| <= 2 / 3.
template <class T>
inline constexpr auto log1p = nullptr;
template <>  // 4.6e-09
inline constexpr auto log1p<float> = Polynomial<float, 5>{
    {1.00000000e+00F, 8.33330154e-02F, 1.25067905e-02F, 2.18739780e-03F, 5.47398522e-04F}};
template <>  // 1.3e-18
inline constexpr auto log1p<double> = Polynomial<double, 11>{
    {1.0000000000000000e+00, 8.3333333333332885e-02, 1.2500000000048786e-02, 2.2321428553099955e-03,
     4.3402781179920156e-04, 8.8778047249581969e-05, 1.8782418915144334e-05, 4.0591411545537942e-06,
     9.2361489060773169e-07, 1.5907549575984370e-07, 8.1153215777887091e-08}};

/// Phi(-a) = 32 e^(-a^2 / 2) / (slope a + residual(a)) for a >= 0.
template <class T, Precision P>
inline constexpr auto normal_slope = nullptr;
template <class T, Precision P>
inline constexpr auto normal_residual = nullptr;
template <>
inline constexpr auto normal_slope<float, Precision::Full> = 8.02110062e+01F;
template <>  // 6.3e-09
inline constexpr auto normal_residual<float, Precision::Full> =
    rational(Polynomial<float, 5>{{7.92458936e+03F, 3.30441943e+03F, 8.13681458e+02F,
                                   7.89753113e+01F, 6.79430813e-02F}},
             Polynomial<float, 5>{{1.23821709e+02F, 1.08021461e+02F, 4.49920425e+01F,
                                   9.93265724e+00F, 1.00000000e+00F}});
template <>
inline constexpr auto normal_slope<double, Precision::Full> = 8.0212104788461431e+01;
template <>  // 5.6e-17
inline constexpr auto normal_residual<double, Precision::Full> = rational(
    Polynomial<double, 10>{{2.3322652268383913e+07, 2.5486606642786451e+07, 1.4399068772902243e+07,
                            5.2368390031292215e+06, 1.3184755643298915e+06, 2.3338952398646300e+05,
                            2.8313610092665305e+04, 2.1600583904738769e+03, 8.0212109738240500e+01,
                            -6.2115587430449805e-08}},
    Polynomial<double, 10>{{3.6441644169349864e+05, 5.6419425450978626e+05, 4.3214970866996265e+05,
                            2.1029578028223792e+05, 7.0946321332245177e+04, 1.7137258441568287e+04,
                            2.9635168981807278e+03, 3.5498412455279725e+02, 2.6929335373070600e+01,
                            1.0000000000000000e+00}});
template <>
inline constexpr auto normal_slope<float, Precision::Reduced> = 8.01171341e+01F;
template <>  // 7.5e-05
inline constexpr auto normal_residual<float, Precision::Reduced> =
    rational(Polynomial<float, 3>{{5.23454773e+02F, 5.11755524e+01F, 3.20278120e+00F}},
             Polynomial<float, 3>{{8.17898083e+00F, 4.50771189e+00F, 1.00000000e+00F}});

/// log(1 + x) / x for x in [0, 1], to 5.7e-05.
inline constexpr auto reduced_log1p = Polynomial<float, 5>{
    {9.99943256e-01F, -4.96977150e-01F, 3.06297719e-01F, -1.57422140e-01F, 4.13447954e-02F}};

/// tanh x / x, in x^2, for |x| <= 5, to 5.7e-05.
inline constexpr auto reduced_tanh =
    rational(Polynomial<float, 3>{{7.74934845e+01F, 7.96147585e+00F, 5.25364392e-02F}},
             Polynomial<float, 3>{{7.74934845e+01F, 3.37755013e+01F, 1.00000000e+00F}});

/// tanh x is x R(x^2) to 4.3e-05, for x^2 up to the limit.
inline constexpr float fast_tanh_limit = 25.00F;
inline constexpr auto fast_tanh =
    rational(Polynomial<float, 3>{{7.91012955e+01F, 8.04808331e+00F, 5.18199466e-02F}},
             Polynomial<float, 3>{{7.91163025e+01F, 3.43765068e+01F, 1.00000000e+00F}});

/// sigmoid(x) - 1 / 2, with its error multiplied by max(x, 1), is x R(x^2) to 1.4e-04, for x^2 up
/// to the limit.
inline constexpr float fast_logistic_limit = 110.25F;
inline constexpr auto fast_logistic =
    rational(Polynomial<float, 3>{{3.37055603e+02F, 8.32525063e+00F, 1.23764137e-02F}},
             Polynomial<float, 3>{{1.34946240e+03F, 1.45203293e+02F, 1.00000000e+00F}});

/// Phi(x) - 1 / 2, with its error multiplied by max(x, 1), is x R(x^2) to 4.2e-05, for x^2 up to
/// the limit.
inline constexpr float fast_normal_limit = 15.21F;
inline constexpr auto fast_normal = rational(
    Polynomial<float, 4>{{1.57908401e+01F, 1.54356480e+00F, 8.07630122e-02F, -8.30163481e-04F}},
    Polynomial<float, 3>{{3.96004486e+01F, 1.04109678e+01F, 1.00000000e+00F}});

/// gelu'(x) - 1 / 2 is x R(x^2) to 2.0e-04, for x^2 up to the limit.
inline constexpr float fast_gelu_derivative_limit = 18.49F;
inline constexpr auto fast_gelu_derivative = rational(
    Polynomial<float, 3>{{2.92228882e+02F, -5.81813526e+00F, 4.48652411e+00F}},
    Polynomial<float, 4>{{3.66712402e+02F, 1.13265923e+02F, 1.75447292e+01F, 1.00000000e+00F}});

}  // namespace math::coefficients
ACTFN_END
