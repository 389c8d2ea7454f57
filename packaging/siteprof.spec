# `make rpm` builds this, and defines siteprof_version and slurm_release.
#
# How far it was tried: Debian's rpmbuild makes the four packages of it, with the right files.
# It was never built or installed on an RPM distribution, so the names of the required packages
# and the scriptlets are untried. They are meant for RHEL 9 with CRB and EPEL.

# The preloaded libraries keep their symbols.
%global debug_package %{nil}
%global __strip /bin/true

Name:           siteprof
Version:        %{siteprof_version}
Release:        1.slurm%{slurm_release}%{?dist}
Summary:        Profiler for a whole HPC center: command and sampler
License:        Unspecified
Source0:        siteprof.tar
ExclusiveArch:  x86_64 aarch64

BuildRequires:  gcc make systemd-rpm-macros
BuildRequires:  binutils-devel elfutils-devel inih-devel jansson-devel libcurl-devel
BuildRequires:  libmicrohttpd-devel libpq-devel libzstd-devel munge-devel
BuildRequires:  openssl-devel papi-devel protobuf-c-compiler protobuf-c-devel zlib-devel
BuildRequires:  metis-devel slurm-devel
Recommends:     munge papi-libs

%description
The siteprof command, which prints reports and answers questions about jobs,
and the sampler, which also works with no Slurm.

%package slurm
Summary:        Profiler for a whole HPC center: plugin for Slurm %{slurm_release}
Requires:       siteprof = %{version}-%{release}
Requires:       munge
Conflicts:      slurm < %{slurm_release}
Conflicts:      slurm > %{slurm_release}.999

%description slurm
Adds --profile=lite to sbatch, srun and salloc. Every compute and login node
needs it. It works with one major release of Slurm.

%package server
Summary:        Profiler for a whole HPC center: server
Requires:       siteprof = %{version}-%{release}
Requires:       munge
Requires(post): systemd

%description server
siteprofd stores the nodes' profiles in PostgreSQL 14 or later, and serves
the API and the pages.

%package sandbox
Summary:        Profiler for a whole HPC center: private cluster to try it in
Requires:       siteprof-slurm = %{version}-%{release}
Requires:       siteprof-server = %{version}-%{release}
Requires:       curl postgresql-server procps-ng slurm-slurmctld slurm-slurmd

%description sandbox
`siteprof sandbox up` starts a two-node Slurm with MUNGE, PostgreSQL and
siteprofd on loopback. No site needs it.

%prep
%setup -q -n siteprof

%build
make %{?_smp_mflags}

%install
packaging/contents check build
packaging/contents install build %{buildroot}%{_prefix}
mkdir -p %{buildroot}%{_sysconfdir}/siteprof
for package in siteprof siteprof-slurm siteprof-server siteprof-sandbox; do
    packaging/contents list $package build | sed 's|^|%{_prefix}/|' >$package.files
done

%preun
[ "$1" -gt 0 ] || %{_prefix}/libexec/siteprof/refuse-if-in-use %{_prefix}

%post slurm
systemd-tmpfiles --create siteprof.conf || :
[ "$1" -gt 1 ] || systemctl enable --now siteprof-flush.timer || :

%preun slurm
[ "$1" -gt 0 ] || systemctl disable --now siteprof-flush.timer || :

%post server
systemd-sysusers siteprof.conf || :

%preun server
[ "$1" -gt 0 ] || systemctl disable --now siteprofd.service || :

%postun server
[ "$1" -eq 0 ] || { systemctl daemon-reload && systemctl try-restart siteprofd.service; } || :

%files -f siteprof.files
%dir %{_sysconfdir}/siteprof
%dir %{_prefix}/lib/siteprof
%dir %{_prefix}/libexec/siteprof
%dir %{_prefix}/share/doc/siteprof
%dir %{_prefix}/share/siteprof

%files slurm -f siteprof-slurm.files

%files server -f siteprof-server.files

%files sandbox -f siteprof-sandbox.files
