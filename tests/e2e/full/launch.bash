# The programs of this folder, and settings under which either MPI starts them on this machine alone.

export FULL=$BUILD/tests/full
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self,vader
export OMPI_MCA_pml=ob1 OMPI_MCA_rmaps_base_oversubscribe=1
unset "${!SLURM_@}"
