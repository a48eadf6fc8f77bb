#!/bin/sh
echo uploaded
