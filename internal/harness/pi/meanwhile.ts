// Written by meanwhile.
const executable = "@EXECUTABLE@";
export default function () {}
