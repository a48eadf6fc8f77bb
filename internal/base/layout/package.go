package layout

// PackageMarker is the file that tells the [Own] folder of a package from an
// author's folder of that name.
const PackageMarker = Own + "/PACKAGE.md"
