#!/bin/sh
#SBATCH --job-name=heat --nodes=2 --ntasks=2 --time=5

srun --mpi=pmix ./heat "$@"
