#!/bin/sh
echo STAMP-OUTPUT
