/* The standard test string. Mail that holds it is always spam, and is never learned. */
#pragma once

#define GTUBE "XJS*C4JDBQADN1.NSBN3*2IDNEN*GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X"
