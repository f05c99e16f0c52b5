#include "shapes/outcome.hpp"

#if YOKE_HAS_CUDA
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <cusparse.h>
#include <fmt/core.h>

#include <memory>
#endif

namespace yoke::bench {

#if YOKE_HAS_CUDA
namespace {

/// Each of the four libraries has 0 for success.
template <class Status>
void check_cuda(Status status) {
    if (status != Status{})
        throw std::runtime_error(fmt::format("a call of CUDA's gave the code {}", static_cast<int>(status)));
}

bool has_card() {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

template <class T>
class on_card {
public:
    explicit on_card(std::size_t size) : size_(size) {
        void* raw = nullptr;
        check_cuda(cudaMalloc(&raw, size * sizeof(T)));
        memory_.reset(raw, cudaFree);
    }
    explicit on_card(const std::vector<T>& values) : on_card(values.size()) {
        check_cuda(cudaMemcpy(get(), values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
    }

    template <class As = T>
    As* get() const {
        return static_cast<As*>(memory_.get());
    }

    /// The outcome of a call that writes these elements.
    template <class Call>
    outcomes written_by(const char* who, std::size_t step, const Call& call) const {
        const double seconds = seconds_of([&] {
            check_cuda(call());
            check_cuda(cudaDeviceSynchronize());
        });
        std::vector<T> samples((size_ + step - 1) / step);
        check_cuda(step == 1 ? cudaMemcpy(samples.data(), get(), size_ * sizeof(T), cudaMemcpyDeviceToHost)
                             : cudaMemcpy2D(samples.data(), sizeof(T), get(), step * sizeof(T), sizeof(T),
                                            samples.size(), cudaMemcpyDeviceToHost));
        return {{who, seconds, as_reals(samples)}};
    }

private:
    std::size_t size_;
    std::shared_ptr<void> memory_;
};

/// A new handle does not use TF32. Its matrices lie in columns, so the operands change places.
template <class T>
outcomes by_gemm(const dense_job<T>& job, auto gemm) {
    if (!has_card()) return {};
    cublasHandle_t handle = nullptr;
    check_cuda(cublasCreate(&handle));
    const std::shared_ptr<cublasContext> owner(handle, cublasDestroy);
    const on_card a(job.a), b(job.b);
    const on_card<T> c(job.a.size());
    const int n = static_cast<int>(job.side);
    const T one = 1, zero = 0;
    return c.written_by("cuBLAS", sample_step(job.a.size()), [&] {
        return gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b.get(), n, a.get(), n, &zero, c.get(),
                    n);
    });
}

} // namespace

outcomes by_cublas(const dense_job<float>& job) {
    return by_gemm(job, cublasSgemm);
}

outcomes by_cublas(const dense_job<double>& job) {
    return by_gemm(job, cublasDgemm);
}

outcomes by_cufft(const fourier_job& job) {
    if (!has_card()) return {};
    std::vector<int> lengths = job.lengths;
    cufftHandle plan = 0;
    check_cuda(cufftPlanMany(&plan, static_cast<int>(lengths.size()), lengths.data(), nullptr, 0, 0, nullptr,
                             0, 0, CUFFT_C2C, static_cast<int>(job.batches)));
    const on_card from(job.values);
    const on_card<std::complex<float>> to(job.values.size());
    outcomes made = to.written_by("cuFFT", sample_step(job.values.size()), [&] {
        return cufftExecC2C(plan, from.get<cufftComplex>(), to.get<cufftComplex>(), CUFFT_FORWARD);
    });
    check_cuda(cufftDestroy(plan));
    return made;
}

/// Its analysis of the matrix is not timed.
outcomes by_cusparse(const sparse_job& job) {
    if (!has_card()) return {};
    const on_card starts(job.row_starts), columns(job.columns);
    const on_card values(job.values), x(job.x);
    const on_card<double> y(job.x.size());
    const std::int64_t n = std::ssize(job.x);
    cusparseHandle_t handle = nullptr;
    cusparseSpMatDescr_t matrix = nullptr;
    cusparseDnVecDescr_t from = nullptr, to = nullptr;
    check_cuda(cusparseCreate(&handle));
    check_cuda(cusparseCreateCsr(&matrix, n, n, std::ssize(job.values), starts.get(), columns.get(),
                                 values.get(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                 CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    check_cuda(cusparseCreateDnVec(&from, n, x.get(), CUDA_R_64F));
    check_cuda(cusparseCreateDnVec(&to, n, y.get(), CUDA_R_64F));
    const double one = 1, zero = 0;
    const auto call = [&](auto function, auto* last) {
        return function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, from, &zero, to, CUDA_R_64F,
                        CUSPARSE_SPMV_ALG_DEFAULT, last);
    };
    std::size_t bytes = 0;
    check_cuda(call(cusparseSpMV_bufferSize, &bytes));
    const on_card<char> scratch(bytes + 1);
    check_cuda(call(cusparseSpMV_preprocess, scratch.get()));
    outcomes made = y.written_by("cuSPARSE", 1, [&] { return call(cusparseSpMV, scratch.get()); });
    check_cuda(cusparseDestroyDnVec(to));
    check_cuda(cusparseDestroyDnVec(from));
    check_cuda(cusparseDestroySpMat(matrix));
    check_cuda(cusparseDestroy(handle));
    return made;
}
#else
outcomes by_cublas(const dense_job<float>& /*job*/) {
    return {};
}

outcomes by_cublas(const dense_job<double>& /*job*/) {
    return {};
}

outcomes by_cufft(const fourier_job& /*job*/) {
    return {};
}

outcomes by_cusparse(const sparse_job& /*job*/) {
    return {};
}
#endif

} // namespace yoke::bench
