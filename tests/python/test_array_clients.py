"""Code that was not written for yoke. SciPy reads its switch when it is imported, so it runs apart."""


def test_scipy_and_scikit_learn_give_numpys_results_on_yoke_arrays(run_python):
    program = """
        import numpy as np, scipy.integrate, scipy.special, scipy.stats, sklearn, sklearn.metrics, yoke

        sklearn.set_config(array_api_dispatch=True)
        host = np.random.default_rng(0).normal(size=(5, 9))
        for function in [
            lambda x: scipy.special.softmax(x, axis=1),
            lambda x: scipy.integrate.trapezoid(x, dx=0.5),
            lambda x: sklearn.metrics.pairwise.linear_kernel(x, x),
        ]:
            result = function(yoke.asarray(host))
            print(type(result).__name__, np.allclose(result, function(host), rtol=1e-12))
    """
    assert run_python(program, SCIPY_ARRAY_API="1") == "Array True\n" * 3
