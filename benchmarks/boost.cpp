// boost cdf|quantile DIGITS X A B, with fractions as arguments. Prints the value, then the best time.
#include <boost/math/special_functions/beta.hpp>
#include <boost/multiprecision/mpfr.hpp>
#include <chrono>
#include <iostream>

using namespace boost::multiprecision;

template <unsigned digits>
void run(char** argv) {
    using real = number<mpfr_float_backend<digits + 5>, et_off>;
    real x(mpq_rational{argv[3]}), a(mpq_rational{argv[4]}), b(mpq_rational{argv[5]});
    bool is_cdf = std::string(argv[1]) == "cdf";
    double best = 1e9, spent = 0;
    for (int runs = 0; runs < 2 || spent < 0.15; ++runs) {
        auto start = std::chrono::steady_clock::now();
        real value = is_cdf ? boost::math::ibeta(a, b, x) : boost::math::ibeta_inv(a, b, x);
        std::string text = value.str(digits);
        double took = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        if (runs == 0) std::cout << text << std::endl;
        best = std::min(best, took);
        spent += took;
    }
    std::cout << best << std::endl;
}

int main(int, char** argv) { std::string(argv[2]) == "50" ? run<50>(argv) : run<1000>(argv); }
