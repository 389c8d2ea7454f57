"""Opens BLAS, FFTW and netCDF, with HDF5 inside it, long after its start, and calls them."""
import ctypes
from ctypes import byref, c_double, c_int, c_size_t, c_void_p

blas = ctypes.CDLL("libopenblas.so.0")
matrix = (c_double * 1000000)()
result = (c_double * 1000000)()
ROW_MAJOR, PLAIN, UPPER, UNIT, LEFT = 101, 111, 121, 132, 141


def multiply(m, n, k):
    blas.cblas_dgemm(ROW_MAJOR, PLAIN, PLAIN, m, n, k, c_double(1), matrix, k, matrix, n,
                     c_double(0), result, n)


for _ in range(30):
    multiply(300, 200, 100)
for _ in range(3):
    blas.cblas_dtrsm(ROW_MAJOR, LEFT, UPPER, PLAIN, UNIT, 12, 34, c_double(1), matrix, 12, result, 34)
for rows in range(1, 1024):
    multiply(rows, 2, 1)

fftw = ctypes.CDLL("libfftw3.so.3")
fftw.fftw_plan_dft_1d.restype = c_void_p
FORWARD, ESTIMATE = -1, 64
plan = c_void_p(fftw.fftw_plan_dft_1d(4096, matrix, result, FORWARD, ESTIMATE))
for _ in range(77):
    fftw.fftw_execute(plan)

netcdf = ctypes.CDLL("libnetcdf.so.19")
NETCDF4, DOUBLE = 0x1000, 6
file, dimension, variable = c_int(), c_int(), c_int()
assert netcdf.nc_create(b"data.nc", NETCDF4, byref(file)) == 0
assert netcdf.nc_def_dim(file, b"x", c_size_t(1000), byref(dimension)) == 0
assert netcdf.nc_def_var(file, b"v", DOUBLE, 1, byref(dimension), byref(variable)) == 0
for _ in range(9):
    assert netcdf.nc_put_var_double(file, variable, matrix) == 0
assert netcdf.nc_close(file) == 0
